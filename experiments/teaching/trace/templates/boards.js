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
    infers ? ["₅", COLOUR.muted, "a candidate"] : ["", COLOUR.muted, "This search keeps no candidates."],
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
    ["(2)", COLOUR.muted, "place in a piece not yet joined to either end"],
    ["→", COLOUR.place, "chosen"],
    ["—", COLOUR.faint, "a candidate"],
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
