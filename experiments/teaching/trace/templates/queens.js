// A variable is a row and its value a column, so each of the trace's pairs is a square.
const attacks = ([r, c], [row, column]) => r === row || c === column || Math.abs(c - column) === Math.abs(r - row);

class QueensBoard extends Grid {
  key = [
    ...onlyIf(trace.givens.length, ["♛", COLOUR.ink, "given"]),
    ["♛", COLOUR.place, "placed"],
    ["♕", COLOUR.try, "tried"],
    ["♕", COLOUR.reject, "rejected"],
    ["■", `${COLOUR.direct}60`, "attacked"],
    ...onlyIf(chains, ["▨", COLOUR.inferred, "ruled out by a chain"], ["♕", COLOUR.inferred, "a row's last square"]),
    ...onlyIf(infers, ["❶", COLOUR.direct, "its line in the list"]),
  ];

  contents(step, colour) {
    const queens = this.known(step);
    this.each((square, text) => {
      if (text === "#") this.shade(square, "#39424e");
      else if (!queens.some(([row]) => row === square[0]) && !givens.has(square[0])) this.shadeIfLost(square, queens);
    });
    this.markRemovals();
    const square = step && [step.variable, step.value];
    if (step?.rival) this.line(step.rival, square, COLOUR.reject, 3);
    this.each((given, text) => text === "Q" && this.write(given, "♛", 0.75));
    for (const queen of state.placed) this.write(queen, "♛", 0.75, colour);
    const isOnBoard = step?.kind === "place" || step?.chain || givens.has(step?.variable);
    if (step) this.write(square, isOnBoard ? "♛" : "♕", 0.75, COLOUR[step.kind]);
    if (isFaulty()) for (const faulty of trace.fault.squares) this.frame(faulty, COLOUR.reject);
    if (trace.keeps === "sets") this.showSets(queens, step);
    if (trace.keeps === "board") this.showList(queens, step);
  }

  // The queens that the search tests against. One that goes down the rows knows no given below the row it is in.
  known(step) {
    const goesByRows = trace.keeps === "sets" || trace.keeps === "board";
    const row = state.position === 0 ? 0 : step?.variable ?? this.rows;
    const met = trace.givens.filter(([given]) => !goesByRows || given < row);
    return [...met, ...state.placed].sort(([a], [b]) => a - b);
  }

  shadeIfLost([row, column], queens) {
    const isAttacked = queens.some((queen) => queen[0] !== row && attacks(queen, [row, column]));
    const loss = infers ? state.gone[row].get(column) : isAttacked && "direct";
    if (loss === "inferred") this.hatch([row, column]);
    else if (loss) this.shade([row, column], `${COLOUR.direct}40`);
  }

  hatch([row, column]) {
    this.shade([row, column], `${COLOUR.inferred}22`);
    for (const reach of [-0.25, 0, 0.25]) this.line([row + reach, column - 0.5], [row - 0.5, column + reach], `${COLOUR.inferred}55`, 1);
    for (const reach of [-0.5, -0.25, 0, 0.25]) this.line([row + 0.5, column + reach], [row + reach, column + 0.5], `${COLOUR.inferred}55`, 1);
  }

  markRemovals() {
    const shown = marked();
    const forced = shown.filter((removal) => removal.kind === "inferred").map((removal) => [removal.source, removal.value]);
    for (const square of forced) this.write(square, "♕", 0.75, COLOUR.inferred);
    for (const removal of shown) {
      for (const square of removal.pairs) {
        if (shown.length === 1) this.line([removal.source, removal.value], square, `${COLOUR[removal.kind]}50`, 2);
      }
    }
    for (const removal of shown) {
      for (const square of removal.pairs) this.badge(square, removal.number, 0.28, COLOUR[removal.kind]);
    }
    const emptied = moment().emptied ?? null;
    if (emptied !== null) this.frame([emptied, 0], COLOUR.reject, this.columns);
  }

  showSets(queens, step) {
    element("sets").hidden = false;
    const lines = { columns: ([, c]) => c, rising: ([r, c]) => r + c, falling: ([r, c]) => r - c };
    for (const [id, lineOf] of Object.entries(lines)) {
      const clashes = step?.rival && lineOf(step.rival) === lineOf([step.variable, step.value]);
      const members = queens.map(lineOf).sort((a, b) => a - b);
      this.list(id, "{}", members, clashes ? members.indexOf(lineOf(step.rival)) : -1);
    }
  }

  // `scan` compares a square with each earlier row in turn, until one clashes.
  showList(queens, step) {
    element("scan").hidden = false;
    this.list("list", "[]", queens.map(([, column]) => column), step?.rival?.[0] ?? -1);
    const rows = (count) => ["no row", "row 0"][count] ?? `rows 0 to ${count - 1}`;
    let compared = "";
    if (step?.rival) compared = `with ${rows(step.rival[0] + 1)}: a clash`;
    if (step?.kind === "place") compared = `with ${rows(step.variable)}: no clash`;
    element("compared").textContent = compared;
  }

  list(id, [open, close], numbers, markedIndex) {
    const texts = numbers.map((number, index) => (index === markedIndex ? `<mark>${number}</mark>` : number));
    element(id).innerHTML = `${open}${texts.join(", ")}${close}`; // numbers only
  }
}
