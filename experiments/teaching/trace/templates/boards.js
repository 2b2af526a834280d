// What the puzzles' boards share. A subclass has a `key`, and draws the `contents`. A square is [row, column].
const MARGIN = 20; // for the numbers of the rows and columns

class Grid {
  origin = 0; // the number of the first row

  constructor() {
    this.cells = trace.picture.cells;
    this.rows = this.cells.length;
    this.columns = this.cells[0].length;
    element("board").style.setProperty("--shape", `${this.columns + 0.3} / ${this.rows + 0.3}`);
    this.canvas = add(element("board"), "canvas");
    this.canvas.setAttribute("role", "img");
    this.canvas.setAttribute("aria-label", "The board");
  }

  at(index) { return [Math.floor(index / this.columns), index % this.columns]; }

  centre([row, column]) { return [this.left + (column + 0.5) * this.size, MARGIN + (row + 0.5) * this.size]; }

  shade(square, colour) {
    const [x, y] = this.centre(square);
    this.pen.fillStyle = colour;
    this.pen.fillRect(x - this.size / 2, y - this.size / 2, this.size, this.size);
  }

  // A border round a square and those to its right.
  frame(square, colour, squares = 1) {
    const [x, y] = this.centre(square);
    Object.assign(this.pen, { strokeStyle: colour, lineWidth: 3 });
    this.pen.strokeRect(x - this.size / 2 + 2, y - this.size / 2 + 2, this.size * squares - 4, this.size - 4);
  }

  write(square, text, scale, colour = COLOUR.ink, weight = 400) {
    Object.assign(this.pen, { fillStyle: colour, font: `${weight} ${this.size * scale}px system-ui, sans-serif` });
    this.pen.fillText(text, ...this.centre(square), this.size * 0.95);
  }

  // White text on a disc.
  badge(square, text, scale, colour) {
    this.pen.fillStyle = colour;
    this.pen.beginPath();
    this.pen.arc(...this.centre(square), this.size * scale * 0.7, 0, 2 * Math.PI);
    this.pen.fill();
    this.write(square, text, scale, "white", 700);
  }

  line(from, to, colour, width, dashes = []) {
    Object.assign(this.pen, { strokeStyle: colour, lineWidth: width, lineCap: "round" });
    this.pen.setLineDash(dashes);
    this.pen.beginPath();
    this.pen.moveTo(...this.centre(from));
    this.pen.lineTo(...this.centre(to));
    this.pen.stroke();
    this.pen.setLineDash([]);
  }

  each(visit) { this.cells.forEach((line, row) => line.forEach((text, column) => visit([row, column], text))); }

  draw() {
    const { clientWidth, clientHeight } = this.canvas;
    const far = trace.chess ? MARGIN : 2; // If the title names a square as in chess, the far sides have those names.
    this.size = Math.max(1, Math.min((clientWidth - MARGIN - far) / this.columns, (clientHeight - MARGIN - far) / this.rows));
    this.left = (clientWidth - this.size * this.columns + MARGIN - far) / 2;
    this.pen = freshPen(this.canvas);
    Object.assign(this.pen, { textAlign: "center", textBaseline: "middle" });
    const outside = -0.5 - MARGIN / 2 / this.size;
    const small = Math.min(0.6, 13 / this.size);
    this.each(([row, column]) => {
      this.shade([row, column], trace.picture.chequered && (row + column) % 2 ? "#e9ecf1" : "#fafbfc");
      if (!row) this.write([outside, column], column + this.origin, small, COLOUR.muted);
      if (!column) this.write([row, outside], row + this.origin, small, COLOUR.muted);
      if (!trace.chess) return;
      if (!row) this.write([this.rows - 1 - outside, column], String.fromCharCode(97 + column), small, COLOUR.direct);
      if (!column) this.write([row, this.columns - 1 - outside], this.rows - row, small, COLOUR.direct);
    });
    const [height, breadth] = trace.picture.box ?? [this.rows, this.columns];
    const rule = (heavy) => (heavy ? [COLOUR.ink, 1.5] : ["#c6ccd4", 0.5]);
    for (let r = 0; r <= this.rows; r++) this.line([r - 0.5, -0.5], [r - 0.5, this.columns - 0.5], ...rule(r % height === 0));
    for (let c = 0; c <= this.columns; c++) this.line([-0.5, c - 0.5], [this.rows - 0.5, c - 0.5], ...rule(c % breadth === 0));
    if (state.step?.kind === "solution") this.contents(null, COLOUR.solution);
    else this.contents(state.step, COLOUR.place);
  }
}

// An entry of a board's key is [sign, colour, meaning].
const onlyIf = (condition, ...entries) => (condition ? entries : []);
const infers = trace.keeps === "domains";
const chains = removals.some((removal) => removal.kind === "inferred");

// The board of N-Queens. A variable is a row and its value a column, so each of the trace's pairs is a square.
const attacks = ([r, c], [row, column]) => r === row || c === column || Math.abs(c - column) === Math.abs(r - row);

class QueensBoard extends Grid {
  key = [
    ...onlyIf(trace.givens.length, ["♛", COLOUR.ink, "given"]),
    ["♛", COLOUR.place, "placed"],
    ["♕", COLOUR.try, "tried"],
    ["♕", COLOUR.reject, "rejected"],
    ["■", `${COLOUR.direct}60`, "attacked"],
    ...onlyIf(chains, ["▨", COLOUR.inferred, "ruled out by a chain"], ["♕", COLOUR.inferred, "a row's last squares"]),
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
    const isOnBoard = ["place", "invalid"].includes(step?.kind) || step?.chain || givens.has(step?.variable);
    if (step) this.write(square, isOnBoard ? "♛" : "♕", 0.75, COLOUR[step.kind]);
    if (step?.kind === "invalid") for (const queen of [square, step.rival]) this.frame(queen, COLOUR.invalid);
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
    const sources = (removal) => removal.values.map((value) => [removal.source, value]);
    const forced = shown.filter((removal) => removal.kind === "inferred").flatMap(sources);
    for (const square of forced) this.write(square, "♕", 0.75, COLOUR.inferred);
    for (const removal of shown.length === 1 ? shown : []) {
      for (const square of removal.pairs) {
        for (const source of sources(removal)) this.line(source, square, `${COLOUR[removal.kind]}50`, 2);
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

// The boards of Sudoku, Word Search and Knight's Tour.
const removalKey = (sign) => [
  ...onlyIf(infers, [sign, COLOUR.direct, "ruled out directly"]),
  ...onlyIf(chains, [sign, COLOUR.inferred, "ruled out by a chain"]),
];

class SudokuBoard extends Grid {
  origin = 1;
  across = Math.ceil(Math.sqrt(this.rows));
  key = [
    ["5", COLOUR.ink, "given"],
    ["5", COLOUR.place, "placed"],
    infers ? ["₅", COLOUR.muted, "a candidate"] : ["", COLOUR.muted, trace.sources.length ? "" : "This search keeps no candidates."],
    ...removalKey("❺"),
  ];

  // Where a cell's candidate is written.
  spot(cell, digit) {
    const [row, column] = this.at(cell);
    const shift = (place) => 0.9 * ((place + 0.5) / this.across - 0.5);
    return [row + shift(Math.floor((digit - 1) / this.across)), column + shift((digit - 1) % this.across)];
  }

  contents(step, colour) {
    const shown = marked();
    for (const removal of shown) this.shade(this.at(removal.source), `${COLOUR[removal.kind]}22`);
    if (step) this.shade(this.at(step.variable), `${COLOUR[step.kind]}40`);
    if (step?.rival) this.frame(this.at(step.rival[0]), COLOUR.reject);
    this.each((square, given) => {
      const cell = square[0] * this.columns + square[1];
      if (given) this.write(square, given, 0.6);
      else if (step?.variable === cell && step.kind !== "remove") this.write(square, step.value, 0.6, COLOUR[step.kind]);
      else if (state.assigned.has(cell)) this.write(square, state.assigned.get(cell), 0.6, colour);
      else if (infers) for (const digit of state.domains[cell]) this.write(this.spot(cell, digit), digit, 0.78 / this.across, COLOUR.muted);
    });
    for (const removal of shown) {
      for (const [cell, digit] of removal.pairs) this.badge(this.spot(cell, digit), digit, 0.68 / this.across, COLOUR[removal.kind]);
    }
    const emptied = moment().emptied ?? null;
    if (emptied !== null) this.frame(this.at(emptied), COLOUR.reject);
  }
}

class WordBoard extends Grid {
  key = [["■", `${COLOUR.place}70`, "the word so far"], ["₁₃", COLOUR.muted, "the letters that a cell could be"], ...removalKey("❸")];

  contents(step, colour) {
    const candidates = new Map();
    const note = (notes, cell, entry) => notes.set(cell, [...(notes.get(cell) ?? []), entry]);
    state.domains.forEach((cells, letter) => {
      if (!state.assigned.has(letter)) for (const cell of cells) note(candidates, cell, letter + 1);
    });
    for (const [letter, cell] of state.assigned) {
      this.shade(this.at(cell), `${colour}45`);
      candidates.set(cell, [letter + 1]);
      if (state.assigned.has(letter + 1)) this.line(this.at(cell), this.at(state.assigned.get(letter + 1)), `${colour}70`, 5);
    }
    if (step && step.kind !== "place") this.shade(this.at(step.value), `${COLOUR[step.kind]}70`);
    this.each((square, letter) => this.write(square, letter.toUpperCase(), 0.4));
    for (const [cell, letters] of candidates) {
      const [row, column] = this.at(cell);
      this.write([row + 0.36, column], letters.slice(0, 4).join(" ") + (letters.length > 4 ? "…" : ""), 0.16, COLOUR.muted);
    }
    const lost = new Map();
    for (const { pairs, kind } of marked()) for (const [letter, cell] of pairs) note(lost, cell, [letter + 1, kind]);
    for (const [cell, letters] of lost) {
      const [row, column] = this.at(cell);
      const gap = Math.min(0.21, 0.9 / letters.length);
      letters.forEach(([letter, kind], index) => {
        this.badge([row - 0.36, column + gap * (index - (letters.length - 1) / 2)], letter, 0.14, COLOUR[kind]);
      });
    }
  }
}

// A variable is a square, and its value the next square. An open tour starts and ends at one more, off the board.
class KnightBoard extends Grid {
  outside = this.rows * this.columns;
  key = [
    ["7", COLOUR.ink, "move number"],
    ...onlyIf(!trace.sources.length, ["(2)", COLOUR.muted, "place in a piece not yet joined to either end"]),
    ["→", COLOUR.place, "chosen"],
    ...onlyIf(!trace.sources.length, ["—", COLOUR.faint, "a candidate"]),
    ...removalKey("╌"),
  ];

  move(from, to, colour, width, dashes) {
    if (from === this.outside || to === this.outside) {
      const [row, column] = this.at(Math.min(from, to));
      const word = from === this.outside ? "start" : "end";
      this.write([row + (word === "end" ? 0.36 : -0.36), column], dashes ? `no ${word}` : word, 0.18, colour, dashes ? 400 : 700);
      return;
    }
    const [r, c] = this.at(from);
    const down = (this.at(to)[0] - r) / 10;
    const right = (this.at(to)[1] - c) / 10;
    const along = (tenths, side = 0) => [r + tenths * down + side * right, c + tenths * right - side * down];
    this.line(along(1), along(8.9), colour, width, dashes);
    for (const side of [0.35, -0.35]) this.line(along(8.9), along(8.2, side), colour, width);
  }

  // The search picks moves in any order, so a square's number is known only once it is joined to the start or the end.
  numbers() {
    const next = new Map([...givens, ...state.assigned]);
    const previous = new Map([...next].map(([from, to]) => [to, from]));
    const numbers = new Map();
    const count = (links, first, label) => {
      for (let square = first, index = 1; square < this.outside && !numbers.has(square); square = links.get(square)) {
        numbers.set(square, label(index++));
      }
    };
    const isClosed = trace.domains.length === this.outside;
    const home = isClosed ? trace.home[0] * this.columns + trace.home[1] : this.outside;
    count(next, isClosed ? home : next.get(home), (index) => index);
    count(previous, previous.get(home), (index) => this.outside + 1 - index);
    for (const square of next.keys()) if (!previous.has(square)) count(next, square, (index) => `(${index})`);
    return numbers;
  }

  contents(step, colour) {
    const width = Math.min(3, this.size / 14);
    state.domains.forEach((targets, from) => {
      if (from === this.outside || state.assigned.has(from)) return;
      for (const to of targets) if (to !== this.outside) this.line(this.at(from), this.at(to), "#8a94a160", 0.8);
    });
    for (const { pairs, kind } of marked()) for (const [from, to] of pairs) this.move(from, to, COLOUR[kind], width / 2, [4, 5]);
    for (const [from, to] of givens) this.move(from, to, COLOUR.ink, width);
    for (const [from, to] of state.assigned) this.move(from, to, `${colour}a0`, width);
    if (step) this.move(step.variable, step.value, COLOUR[step.kind], width * 1.5);
    for (const [square, number] of this.numbers()) {
      this.badge(this.at(square), "", 0.3, "#ffffffd8");
      if (typeof number === "number") this.write(this.at(square), number, 0.32, COLOUR.ink, 700);
      else this.write(this.at(square), number, 0.24, COLOUR.muted);
    }
    const emptied = moment().emptied ?? this.outside;
    if (emptied !== this.outside) this.frame(this.at(emptied), COLOUR.reject);
  }
}
