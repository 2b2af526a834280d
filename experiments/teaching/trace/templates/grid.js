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
    this.size = Math.max(1, Math.min((clientWidth - MARGIN - 2) / this.columns, (clientHeight - MARGIN - 2) / this.rows));
    this.left = (clientWidth - this.size * this.columns + MARGIN - 2) / 2;
    this.pen = freshPen(this.canvas);
    Object.assign(this.pen, { textAlign: "center", textBaseline: "middle" });
    const outside = -0.5 - MARGIN / 2 / this.size;
    const small = Math.min(0.6, 13 / this.size);
    this.each(([row, column]) => {
      this.shade([row, column], trace.picture.chequered && (row + column) % 2 ? "#e9ecf1" : "#fafbfc");
      if (!row) this.write([outside, column], column + this.origin, small, COLOUR.muted);
      if (!column) this.write([row, outside], row + this.origin, small, COLOUR.muted);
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
