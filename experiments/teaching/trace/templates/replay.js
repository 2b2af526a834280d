// The recorded steps, applied or undone one at a time. No searching happens on this page.
const element = (id) => document.getElementById(id);
const trace = JSON.parse(element("trace").textContent);
const givens = new Map(trace.givens);

// Values that inference took out of the domains for one cause. It is direct if that cause is a value on the board.
const removals = trace.removals.map(([words, source, values, isDirect, constraints, pairs]) => (
  { words: trace.texts[words], source, values, kind: isDirect ? "direct" : "inferred", constraints, pairs }
));

function unpacked(extras) {
  const lookUp = (numbers) => numbers?.map((number) => removals[number]);
  return { ...extras, removals: lookUp(extras.removals) ?? [], chain: lookUp(extras.chain) };
}

const opening = unpacked(trace.opening); // what happens before the first step
const steps = trace.steps.map(([kind, variable, value, words, reason, extras]) => (
  { kind, variable, value, words: trace.texts[words], reason: trace.texts[reason], ...unpacked(extras) }
));

// Taking a value back restores what its placement removed.
const unremoved = [];
for (const step of steps) {
  if (step.kind === "place") unremoved.push(step);
  if (step.kind === "remove") step.placement = unremoved.pop();
}

const state = {
  position: 0, // how many steps have been applied
  step: null,
  placed: [], // [variable, value], oldest first
  assigned: new Map(),
  domains: trace.domains.map((domain) => new Set(domain)),
  gone: trace.domains.map(() => new Map()), // for each variable, how each value was removed: "direct" or "inferred"
  counts: { try: 0, reject: 0, place: 0, remove: 0, solution: 0, invalid: 0 },
  pointedAt: null, // the removal that the mouse or the keyboard has picked
};

function takeOut(list) {
  for (const { pairs, kind } of list) {
    for (const [variable, value] of pairs) {
      state.domains[variable].delete(value);
      state.gone[variable].set(value, kind);
    }
  }
}

function putBack(list) {
  for (const [variable, value] of list.flatMap((removal) => removal.pairs)) {
    state.domains[variable].add(value);
    state.gone[variable].delete(value);
  }
}

function apply(step, direction) {
  state.counts[step.kind] += direction;
  if (step.kind !== "place" && step.kind !== "remove") return;
  const placement = step.placement ?? step;
  if ((step.kind === "place") === (direction > 0)) {
    state.placed.push([step.variable, step.value]);
    state.assigned.set(step.variable, step.value);
    takeOut(placement.removals);
  } else {
    state.placed.pop();
    state.assigned.delete(step.variable);
    putBack(placement.removals);
  }
}

function seek(position) {
  const target = Math.max(0, Math.min(steps.length, position));
  while (state.position < target) apply(steps[state.position++], 1);
  while (state.position > target) apply(steps[--state.position], -1);
  state.step = steps[target - 1] ?? null;
  state.pointedAt = null;
}

takeOut(opening.removals);

const moment = () => state.step ?? opening;
const listed = () => moment().chain ?? moment().removals;
const isFaulty = () => trace.fault?.step === state.position;

// The removals to mark on the board, each with its number in the list. The givens' are too many to be of use.
function marked() {
  const all = listed().map((removal, index) => ({ ...removal, number: index + 1 }));
  if (state.pointedAt !== null) return [all[state.pointedAt]];
  return state.step || opening.chain ? all : [];
}

const COLOUR = {
  ink: "#1c2430", muted: "#5a6472", faint: "#8a94a1", direct: "#b45309", inferred: "#7c3aed",
  try: "#e69f00", reject: "#c2410c", place: "#0072b2", remove: "#8a94a1", solution: "#00875f", invalid: "#c2410c",
};

// A cleared drawing context as large as the canvas is shown, sharp on dense screens, in CSS pixels.
function freshPen(canvas) {
  const density = window.devicePixelRatio || 1;
  canvas.width = Math.round(canvas.clientWidth * density);
  canvas.height = Math.round(canvas.clientHeight * density);
  const pen = canvas.getContext("2d");
  pen.scale(density, density);
  return pen;
}

// A new last child of `parent`. Its text is never read as HTML.
function add(parent, tag, textContent = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent, className }));
}
