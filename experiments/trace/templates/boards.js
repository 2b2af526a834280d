// One drawing for each kind of problem. Each has a key, and draws the current state.
class Grid {
  constructor() {
    this.cells = trace.picture.cells;
    [this.rows, this.columns] = [this.cells.length, this.cells[0].length];
    this.canvas = element("board").appendChild(document.createElement("canvas"));
    this.canvas.setAttribute("role", "img");
    this.canvas.setAttribute("aria-label", "The board");
  }

  at(index) { return [Math.floor(index / this.columns), index % this.columns]; }

  centre([row, column]) { return [this.margin + (column + 0.5) * this.size, this.margin + (row + 0.5) * this.size]; }

  shade([row, column], colour, inset = 0) {
    const [x, y] = this.centre([row, column]), side = this.size - 2 * inset;
    this.pen.fillStyle = colour;
    this.pen.fillRect(x - side / 2, y - side / 2, side, side);
  }

  write(square, text, scale, colour = COLOUR.ink) {
    Object.assign(this.pen, { fillStyle: colour, font: `${this.size * scale}px system-ui, sans-serif` });
    this.pen.fillText(text, ...this.centre(square));
  }

  line(from, to, colour, width) {
    Object.assign(this.pen, { strokeStyle: colour, lineWidth: width, lineCap: "round" });
    this.pen.beginPath();
    this.pen.moveTo(...this.centre(from));
    this.pen.lineTo(...this.centre(to));
    this.pen.stroke();
  }

  each(visit) { this.cells.forEach((line, row) => line.forEach((text, column) => visit([row, column], text))); }

  draw(origin = 0) {
    const width = element("board").clientWidth;
    this.margin = 18;
    this.size = Math.min((width - 20) / this.columns, 440 / this.rows);
    this.pen = freshPen(this.canvas, width, this.size * this.rows + 20);
    Object.assign(this.pen, { textAlign: "center", textBaseline: "middle" });
    const outside = -0.5 - 9 / this.size, small = Math.min(0.6, 11 / this.size);
    this.each(([row, column]) => {
      this.shade([row, column], trace.picture.chequered && (row + column) % 2 ? "#e3e7ed" : "#fafbfc");
      if (!row) this.write([outside, column], column + origin, small, "#5a6472");
      if (!column) this.write([row, outside], row + origin, small, "#5a6472");
    });
    const step = state.step?.kind === "solution" ? null : state.step;
    this.contents(step, state.step?.kind === "solution" ? COLOUR.solution : COLOUR.place);
    const [height, breadth] = trace.picture.box ?? [this.rows, this.columns];
    const rule = (heavy) => (heavy ? [COLOUR.ink, 1.5] : ["#c6ccd4", 0.5]);
    for (let r = 0; r <= this.rows; r++) this.line([r - 0.5, -0.5], [r - 0.5, this.columns - 0.5], ...rule(r % height === 0));
    for (let c = 0; c <= this.columns; c++) this.line([-0.5, c - 0.5], [this.rows - 0.5, c - 0.5], ...rule(c % breadth === 0));
  }
}

class QueensBoard extends Grid {
  key = "Shaded squares are attacked or ruled out. Amber is being tried; red is rejected.";

  contents(step, colour) {
    const queens = [...state.assigned];
    const attacks = ([r, c], [row, column]) => r !== row && (c === column || Math.abs(c - column) === Math.abs(r - row));
    this.each(([row, column], text) => {
      if (text === "#") this.shade([row, column], "#39424e");
      else if (state.assigned.has(row)) return;
      else if (!state.domains[row]?.has(column) || queens.some((queen) => attacks(queen, [row, column]))) {
        this.shade([row, column], "#c2410c38");
      }
    });
    const square = step && [step.variable, step.value];
    const attacker = step?.kind === "reject" && queens.find((queen) => attacks(queen, square));
    if (attacker) this.line(attacker, square, COLOUR.reject, 3);
    for (const queen of queens) this.write(queen, "♛", 0.75, colour);
    if (step) this.write(square, step.kind === "place" ? "♛" : "♕", 0.75, COLOUR[step.kind]);
    this.sets(queens, step?.kind === "reject" && !state.assigned.has(step.variable) ? square : null);
  }

  sets(queens, rejected) {
    element("sets").hidden = false;
    const lines = { columns: ([, c]) => c, rising: ([r, c]) => r + c, falling: ([r, c]) => r - c };
    for (const [id, lineOf] of Object.entries(lines)) {
      const members = queens.map(lineOf).sort((a, b) => a - b);
      const marked = members.map((line) => (rejected && line === lineOf(rejected) ? `<mark>${line}</mark>` : line));
      element(id).innerHTML = `{${marked.join(", ")}}`; // numbers only
    }
  }
}

class SudokuBoard extends Grid {
  key = "Black digits are given, blue ones are placed, and small ones are the remaining candidates.";

  draw() { super.draw(1); }

  contents(step, colour) {
    const across = Math.ceil(Math.sqrt(this.rows));
    if (step) this.shade(this.at(step.variable), `${COLOUR[step.kind]}40`);
    this.each(([row, column], given) => {
      const cell = row * this.columns + column, tried = step?.variable === cell && step.kind !== "remove";
      if (given) this.write([row, column], given, 0.6);
      else if (tried) this.write([row, column], step.value, 0.6, COLOUR[step.kind]);
      else if (state.assigned.has(cell)) this.write([row, column], state.assigned.get(cell), 0.6, colour);
      else if (state.domains[cell]?.size === 0) this.shade([row, column], COLOUR.reject, 3);
      else for (const digit of state.domains[cell] ?? []) {
        const [down, right] = [Math.floor((digit - 1) / across), (digit - 1) % across].map((k) => (k + 0.5) / across - 0.5);
        this.write([row + 0.9 * down, column + 0.9 * right], digit, 0.72 / across, "#5a6472");
      }
    });
  }
}

class WordBoard extends Grid {
  key = "Blue cells spell the word so far. Small numbers say which letters of the word a cell could still be.";

  contents(step, colour) {
    const candidates = new Map();
    state.domains.forEach((cells, letter) => {
      if (!state.assigned.has(letter)) for (const cell of cells) candidates.set(cell, [...(candidates.get(cell) ?? []), letter + 1]);
    });
    for (const [letter, cell] of state.assigned) {
      this.shade(this.at(cell), `${colour}45`);
      candidates.set(cell, [letter + 1]);
      if (state.assigned.has(letter + 1)) this.line(this.at(cell), this.at(state.assigned.get(letter + 1)), `${colour}70`, 5);
    }
    if (step && step.kind !== "place") this.shade(this.at(step.value), `${COLOUR[step.kind]}70`);
    this.each((square, letter) => this.write(square, letter.toUpperCase(), 0.45));
    for (const [cell, letters] of candidates) {
      const [row, column] = this.at(cell);
      this.write([row + 0.36, column], letters.slice(0, 4).join(" ") + (letters.length > 4 ? "…" : ""), 0.18, "#5a6472");
    }
  }
}

class KnightBoard extends Grid {
  key = "The search chooses a move from each square, in any order. Arrows are chosen; thin lines are the remaining candidates.";

  move(from, to, colour) {
    const outside = this.rows * this.columns;
    if (from === outside || to === outside) {
      const [row, column] = this.at(Math.min(from, to));
      this.write([row + 0.3, column], from === outside ? "start" : "end", 0.26, colour);
      return;
    }
    const [[r, c], [row, column]] = [this.at(from), this.at(to)], [down, right] = [(row - r) / 12, (column - c) / 12];
    this.line([r, c], [row, column], colour, 3);
    for (const side of [0.5, -0.5]) this.line([row, column], [row - down + side * right, column - right - side * down], colour, 3);
  }

  contents(step, colour) {
    const outside = this.rows * this.columns;
    state.domains.forEach((targets, from) => {
      if (from === outside || state.assigned.has(from)) return;
      for (const to of targets) if (to !== outside) this.line(this.at(from), this.at(to), "#8a94a180", 0.8);
    });
    for (const [from, to] of state.assigned) this.move(from, to, colour);
    if (step) this.move(step.variable, step.value, COLOUR[step.kind]);
  }
}

class Variables {
  key = "Each variable's values. Blue is placed; those struck out are no longer candidates.";

  constructor() {
    const table = element("board").appendChild(document.createElement("table"));
    const add = (parent, tag, textContent) => parent.appendChild(Object.assign(document.createElement(tag), { textContent }));
    this.chips = trace.domains.map((domain, variable) => {
      const row = table.insertRow();
      add(row, "th", trace.names[variable]);
      const cell = row.insertCell();
      return domain.map((value) => [value, add(cell, "span", value)]);
    });
  }

  draw() {
    const step = state.step;
    this.chips.forEach((chips, variable) => chips.forEach(([value, chip]) => {
      const current = ["try", "reject"].includes(step?.kind) && step.variable === variable && step.value === value;
      const resting = state.assigned.get(variable) === value ? "chosen" : state.domains[variable].has(value) ? "" : "gone";
      chip.className = current ? step.kind : resting;
    }));
  }
}

const VIEWS = { queens: QueensBoard, sudoku: SudokuBoard, "word-search": WordBoard, "knights-tour": KnightBoard, model: Variables };
const board = new VIEWS[trace.view]();
