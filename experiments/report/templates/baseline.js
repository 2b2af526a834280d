// Tables of times: shading, and the reader's choice of a backend to divide by. ratios.py has the same rules.

const measured = new Map(); // each cell, as the report wrote it
const threeFigures = new Intl.NumberFormat("en", { minimumSignificantDigits: 3, maximumSignificantDigits: 3 });

// A time-out is no time, so against a time it gives only a bound, and against another time-out nothing.
function ratioOf(own, base) {
  if (own.seconds && base.seconds) return { sign: "", value: own.seconds / base.seconds };
  if (own.exceeds && base.seconds) return { sign: "> ", value: own.exceeds / base.seconds };
  if (own.seconds && base.exceeds) return { sign: "< ", value: own.seconds / base.exceeds };
}

function write(cell, text, detail, order) {
  const small = document.createElement("small");
  small.textContent = detail;
  cell.replaceChildren(text, detail ? small : "");
  if (order) cell.dataset.order = order;
  else delete cell.dataset.order;
}

// The colour is full at a factor of 1,000.
function shade(cell, ratio = 1) {
  const strength = 0.45 * Math.min(1, Math.abs(Math.log10(ratio)) / 3);
  cell.style.backgroundColor = ratio === 1 ? "" : `rgb(${ratio > 1 ? "230 159 0" : "40 140 220"} / ${strength})`;
}

function showTimes(cells) {
  const least = Math.min(...cells.map((cell) => measured.get(cell).seconds || Infinity));
  for (const cell of cells) {
    const { text, detail, seconds } = measured.get(cell);
    write(cell, text, detail, seconds);
    shade(cell, seconds ? seconds / least : 1);
  }
}

function showRatios(cells, base) {
  for (const cell of cells) {
    const own = measured.get(cell);
    const ratio = ratioOf(own, base);
    const exact = ratio?.sign === "" ? ratio.value : undefined;
    if (ratio) write(cell, `${ratio.sign}${threeFigures.format(ratio.value)}×`, own.text, exact);
    else write(cell, own.text, own.detail);
    shade(cell, exact);
  }
}

function show(table, choice, note) {
  const column = choice.selectedIndex - 1;
  for (const row of table.tBodies[0].rows) {
    const cells = [...row.querySelectorAll("td:not(.label)")];
    if (column < 0) showTimes(cells);
    else showRatios(cells, measured.get(cells[column]));
  }
  note.textContent = column < 0
    ? "A darker cell is further behind the least time in its row."
    : `Each time as a multiple of that of ${choice.value}: under 1× is faster.`;
  table.dispatchEvent(new Event("values-changed"));
}

// A choice holds for every table that has that backend.
const choosers = [];
function choose(backend) {
  for (const { table, choice, note } of choosers) {
    choice.selectedIndex = Math.max(0, [...choice.options].findIndex((option) => option.value === backend));
    show(table, choice, note);
  }
}

for (const table of document.querySelectorAll("table[data-times]")) {
  const backends = [...table.querySelectorAll("th:not(.label)")].map((heading) => heading.textContent);
  if (backends.length < 2) continue;
  for (const cell of table.querySelectorAll("td:not(.label)")) {
    measured.set(cell, {
      text: cell.firstChild?.textContent ?? "",
      detail: cell.querySelector("small")?.textContent,
      seconds: Number(cell.dataset.order),
      exceeds: Number(cell.dataset.exceeds),
    });
  }
  const line = document.createElement("p");
  line.className = "baseline";
  line.innerHTML = "<label>Baseline <select></select></label> <span></span>";
  const choice = line.querySelector("select");
  choice.append(new Option("none", ""), ...backends.map((backend) => new Option(backend, backend)));
  choice.addEventListener("change", () => choose(choice.value));
  table.parentElement.before(line);
  choosers.push({ table, choice, note: line.querySelector("span") });
}
choose("");
