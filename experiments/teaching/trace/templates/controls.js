// Moving through the trace.
const VIEWS = { queens: QueensBoard, sudoku: SudokuBoard, "word-search": WordBoard, "knights-tour": KnightBoard, model: Variables };
const board = new VIEWS[trace.view]();
let playing = null; // the pending animation frame
let remembering = null; // the pending change of address

function goTo(position) {
  if (element("removals").contains(document.activeElement)) document.activeElement.blur();
  seek(position);
  narrate();
  listRemovals();
  element("explanation").scrollTop = 0;
  element("scrub").value = state.position;
  element("position").textContent = `${number(state.position)} / ${number(steps.length)}`;
  for (const [kind, count] of Object.entries(state.counts)) element(`count-${kind}`).textContent = number(count);
  draw();
  // The step is kept in the address, for a link or the browser's Back. Browsers limit how often that may change.
  clearTimeout(remembering);
  remembering = setTimeout(() => history.replaceState(null, "", `#${state.position}`), 150);
}

function draw() {
  board.draw();
  showSource();
  drawTree();
}

function goToAddress() {
  jump(Number.parseInt(location.hash.slice(1), 10) || 0);
}

function setPlaying(frame) {
  playing = frame;
  element("play").textContent = frame === null ? "Play" : "Pause";
  element("narration").setAttribute("aria-live", frame === null ? "polite" : "off");
}

function pause() {
  cancelAnimationFrame(playing);
  setPlaying(null);
}

function togglePlay() {
  if (playing !== null) return pause();
  if (state.position === steps.length) goTo(0);
  let previous = performance.now(), owed = 1;
  function frame(now) {
    owed += Math.min(250, Math.max(0, now - previous)) / 1000 * element("speed").value;
    previous = now;
    if (owed >= 1) goTo(state.position + Math.floor(owed));
    owed %= 1;
    if (state.position === steps.length) pause();
    else playing = requestAnimationFrame(frame);
  }
  setPlaying(requestAnimationFrame(frame));
}

function jump(position) {
  pause();
  goTo(position);
}

function changeSpeed(by) {
  const speed = element("speed");
  speed.selectedIndex = Math.max(0, Math.min(speed.length - 1, speed.selectedIndex + by));
}

const solutions = steps.flatMap((step, index) => (["solution", "invalid"].includes(step.kind) ? [index + 1] : []));
const page = Math.ceil(steps.length / 50);
const KEYS = {
  " ": togglePlay,
  ArrowRight: () => jump(state.position + 1),
  ArrowLeft: () => jump(state.position - 1),
  PageDown: () => jump(state.position + page),
  PageUp: () => jump(state.position - page),
  Home: () => jump(0),
  End: () => jump(steps.length),
  n: () => jump(solutions.find((position) => position > state.position) ?? steps.length),
  p: () => jump(solutions.findLast((position) => position < state.position) ?? 0),
  f: () => trace.fault && jump(trace.fault.step),
  "+": () => changeSpeed(1),
  "=": () => changeSpeed(1),
  "-": () => changeSpeed(-1),
};

const BUTTONS = {
  start: "Home", back: "ArrowLeft", play: " ", forward: "ArrowRight", end: "End",
  "previous-solution": "p", "next-solution": "n", fault: "f",
};
for (const [id, key] of Object.entries(BUTTONS)) element(id)?.addEventListener("click", KEYS[key]);

// Space always plays or pauses, whichever button has the focus; Enter presses that button.
document.addEventListener("keyup", (event) => event.key === " " && event.preventDefault());
document.addEventListener("keydown", (event) => {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (by && listed().length && !event.target.matches("select")) {
    event.preventDefault();
    pause();
    return pickLine(by);
  }
  const action = KEYS[event.key.length === 1 ? event.key.toLowerCase() : event.key];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
});
element("scrub").max = steps.length;
element("scrub").addEventListener("input", (event) => jump(Number(event.target.value)));
element("position").style.minWidth = `${2 * number(steps.length).length + 2}ch`;
document.querySelector("main").classList.toggle("brief", !infers && trace.view !== "model" && !trace.sources.length);
document.querySelector("main").classList.toggle("own", trace.sources.length > 0);
showKey();
goToAddress();
window.addEventListener("hashchange", goToAddress);
window.addEventListener("pageshow", () => goTo(state.position)); // a browser may have put the slider elsewhere
const resizing = new ResizeObserver(draw);
for (const id of ["board", "forest"]) resizing.observe(element(id));
