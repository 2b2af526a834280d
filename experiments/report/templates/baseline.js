// Tables of times: shading, and the reader's choice of a backend to divide by. tables.py has the same rules.

const measured = new Map(); // each cell, as the report wrote it
const threeFigures = new Intl.NumberFormat("en", { minimumSignificantDigits: 3, maximumSignificantDigits: 3 });
const [COMPARABLE, TIME_ONLY, LOWER_BOUND] = [0, 1, 2]; // Tier, in document.py

function givesRatios(time) {
  return Boolean(time.seconds || time.exceeds) && time.tier === COMPARABLE && !time.isStartUp;
}

// A time-out is no time, so against a time it gives only a bound, and against another time-out nothing.
function ratioOf(own, base) {
  if (!givesRatios(own) || !givesRatios(base)) return undefined;
  if (own.seconds && base.seconds) return { sign: "", value: own.seconds / base.seconds };
  if (own.exceeds && base.seconds) return { sign: "> ", value: own.exceeds / base.seconds };
  if (own.seconds && base.exceeds) return { sign: "< ", value: own.seconds / base.exceeds };
}

function write(cell, text, detail, order, tier) {
  const small = document.createElement("small");
  small.textContent = detail;
  cell.replaceChildren(text, detail ? small : "");
  cell.dataset.tier = tier;
  if (order) cell.dataset.order = order;
  else delete cell.dataset.order;
}

// The colour is full at a factor of 1,000.
function shade(cell, ratio = 1) {
  const strength = 0.45 * Math.min(1, Math.abs(Math.log10(ratio)) / 3);
  cell.style.backgroundColor = ratio === 1 ? "" : `rgb(${ratio > 1 ? "230 159 0" : "40 140 220"} / ${strength})`;
}

function showTimes(cells) {
  const ranked = cells.map((cell) => measured.get(cell)).filter((time) => time.seconds && time.tier === COMPARABLE);
  const least = Math.min(...ranked.map((time) => time.seconds));
  for (const cell of cells) {
    const own = measured.get(cell);
    write(cell, own.text, own.detail, own.seconds, own.tier);
    shade(cell, ranked.includes(own) ? own.seconds / least : 1);
  }
}

function showRatios(cells, base) {
  for (const cell of cells) {
    const own = measured.get(cell);
    const ratio = ratioOf(own, base);
    if (ratio) {
      const tier = own.exceeds ? LOWER_BOUND : COMPARABLE;
      write(cell, `${ratio.sign}${threeFigures.format(ratio.value)}×`, own.text, ratio.value, tier);
    } else {
      write(cell, own.text, own.detail, own.seconds, TIME_ONLY);
    }
    shade(cell, ratio?.sign === "" ? ratio.value : 1);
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

// A backend with no time to divide by, such as a wrong one, is listed but cannot be chosen.
function optionFor(table, backend, column) {
  const cells = [...table.tBodies[0].rows].map((row) => row.querySelectorAll("td:not(.label)")[column]);
  const option = new Option(backend, backend);
  option.disabled = !cells.some((cell) => givesRatios(measured.get(cell)));
  if (option.disabled) option.text += " (gives no ratio)";
  return option;
}

// A choice holds for every table in which that backend can be chosen.
const choosers = [];
function choose(backend) {
  for (const { table, choice, note } of choosers) {
    const place = [...choice.options].findIndex((option) => option.value === backend && !option.disabled);
    choice.selectedIndex = Math.max(0, place);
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
      tier: Number(cell.dataset.tier ?? COMPARABLE),
      isStartUp: "startUp" in cell.dataset,
    });
  }
  const line = document.createElement("p");
  line.className = "baseline";
  line.innerHTML = "<label>Baseline <select></select></label> <span></span>";
  const choice = line.querySelector("select");
  choice.append(new Option("none", ""), ...backends.map((backend, column) => optionFor(table, backend, column)));
  choice.addEventListener("change", () => choose(choice.value));
  table.parentElement.before(line);
  choosers.push({ table, choice, note: line.querySelector("span") });
}
choose("");
