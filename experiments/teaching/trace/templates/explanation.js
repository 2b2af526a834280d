// The words beside the board: what this step does, and why.
const number = (value) => value.toLocaleString("en");
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
const MOST_REMOVALS = 300;

function sentenceOf(step) {
  if (!step) return steps.length ? `${trace.introduction || "Nothing is placed yet."} Press Play, or Step.` : "";
  if (step.kind === "solution") return `Solution ${number(state.counts.solution)}: everything is placed, and no rule is broken.`;
  if (step.kind === "invalid") return `Invalid board ${number(state.counts.invalid)}: ${step.reason}.`;
  const sentence = `${capitalised(step.kind)} ${step.words}${step.reason && ": "}${step.reason}.`;
  if (step.kind !== "place" || !infers) return sentence;
  const count = (kind) => step.removals.filter((removal) => removal.kind === kind).flatMap((removal) => removal.pairs).length;
  if (!step.removals.length) return `${sentence} That rules out nothing new.`;
  const noun = `${trace.view === "queens" ? "square" : "candidate"}${count("direct") === 1 ? "" : "s"}`;
  return `${sentence} That rules out ${count("direct")} ${noun}${count("inferred") ? `, and ${count("inferred")} more by a chain` : ""}.`;
}

function narrate() {
  const narration = element("narration");
  narration.textContent = sentenceOf(state.step);
  narration.className = isFaulty() ? "fault" : state.step?.kind ?? "";
  if (isFaulty()) add(narration, "strong", `The first fault: ${trace.fault.reason}.${trace.fault.cause && ` ${trace.fault.cause}.`}`);
  if (state.position === steps.length) add(narration, "strong", trace.conclusion);
}

function listRemovals() {
  const all = listed();
  element("why").hidden = !all.length;
  let title = state.step ? "What it rules out, in order" : "Ruled out before the first step";
  if (moment().chain) title = "Why it is a dead end";
  element("why-title").textContent = title;
  const list = element("removals");
  list.replaceChildren();
  all.slice(0, MOST_REMOVALS).forEach((removal, index) => {
    const item = add(list, "li", "", removal.kind);
    add(item, "b", trace.view === "queens" ? index + 1 : ""); // other boards have numbers of their own
    add(item, "span", `${trace.view === "model" ? removal.words : capitalised(removal.words).replace(/^R(?=\d)/, "r")}.`);
    item.tabIndex = index ? -1 : 0; // Tab reaches the list, and the arrows move within it
    item.addEventListener("focus", () => pointAt(index));
    item.addEventListener("blur", () => pointAt(null));
    item.addEventListener("pointerenter", () => pointAt(index));
    item.addEventListener("click", () => pointAt(index));
    item.addEventListener("mouseleave", () => pointAt(null));
  });
  if (all.length > MOST_REMOVALS) add(list, "li", `and ${number(all.length - MOST_REMOVALS)} more`);
}

// The board then marks this removal alone.
function pointAt(index) {
  state.pointedAt = index;
  [...element("removals").children].forEach((item, place) => item.classList.toggle("picked", place === index));
  board.draw();
}

// Moves to the next line of the list, or to the one before, and round from one end to the other.
function pickLine(by) {
  const count = Math.min(listed().length, MOST_REMOVALS);
  const from = state.pointedAt ?? (by > 0 ? -1 : 0);
  element("removals").children[(from + by + count) % count].focus();
}

function showKey() {
  for (const [sign, colour, meaning] of board.key) {
    const item = add(element("key"), "li");
    add(item, "b", sign).style.color = colour;
    item.append(meaning);
  }
}
