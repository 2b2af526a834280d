// The recorded steps, applied or undone one at a time. No searching happens on this page.
const element = (id) => document.getElementById(id);
const trace = JSON.parse(element("trace").textContent);
const steps = trace.steps.map(([kind, variable, value, words, reason, pruned]) => (
  { kind, variable, value, words: trace.texts[words], reason: trace.texts[reason], pruned: pruned || [] }
));

// A removal restores what its placement pruned.
const unremoved = [];
for (const step of steps) {
  if (step.kind === "place") unremoved.push(step);
  if (step.kind === "remove") step.pruned = unremoved.pop().pruned;
}

const state = {
  position: 0, // how many steps have been applied
  step: null,
  assigned: new Map(),
  domains: trace.domains.map((domain) => new Set(domain)),
  counts: { try: 0, reject: 0, place: 0, remove: 0, solution: 0 },
};

function apply(step, direction) {
  state.counts[step.kind] += direction;
  if (step.kind !== "place" && step.kind !== "remove") return;
  const placing = (step.kind === "place") === (direction > 0);
  if (placing) state.assigned.set(step.variable, step.value);
  else state.assigned.delete(step.variable);
  for (const [variable, value] of step.pruned) state.domains[variable][placing ? "delete" : "add"](value);
}

function seek(position) {
  const target = Math.max(0, Math.min(steps.length, position));
  while (state.position < target) apply(steps[state.position++], 1);
  while (state.position > target) apply(steps[--state.position], -1);
  state.step = steps[target - 1] ?? null;
}

const COLOUR = {
  ink: "#1c2430", faint: "#8a94a1", try: "#e69f00", reject: "#c2410c", place: "#0072b2", remove: "#8a94a1", solution: "#00875f",
};

// A cleared drawing context, sharp on dense screens, in CSS pixels.
function freshPen(canvas, width, height) {
  const density = window.devicePixelRatio || 1;
  canvas.width = Math.round(width * density);
  canvas.height = Math.round(height * density);
  const pen = canvas.getContext("2d");
  pen.scale(density, density);
  return pen;
}
