// Sorting, row labels that stay in view, and a shadow where a table goes on.

// Whichever way a column is sorted, its cells stay in tiers: first those of Tier in document.py, and then these.
const TIME_OUT = 3;
const WORDS = 4;
const EMPTY = 5;

// A cell's tier, and the number or text that it sorts by within it.
function keyOf(cell, isNumeric) {
  const { order, tier = 0, exceeds } = cell.dataset;
  if (isNumeric && order) return { tier: Number(tier), value: Number(order) };
  if (isNumeric && exceeds) return { tier: TIME_OUT, value: Number(exceeds) };
  return { tier: cell.textContent ? WORDS : EMPTY, value: cell.textContent };
}

function compare(a, b, sign) {
  if (a.tier !== b.tier) return a.tier - b.tier;
  if (typeof a.value === "number") return sign * (a.value - b.value);
  return sign * a.value.localeCompare(b.value, "en", { numeric: true });
}

function sortBy(heading, sign) {
  for (const other of heading.parentElement.children) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const body = heading.closest("table").tBodies[0];
  const cells = [...body.rows].map((row) => row.cells[heading.cellIndex]);
  const isNumeric = !heading.matches(".text") || cells.every((cell) => cell.dataset.order);
  cells.sort((a, b) => compare(keyOf(a, isNumeric), keyOf(b, isNumeric), sign));
  body.append(...cells.map((cell) => cell.parentElement));
}

// Each label column sticks at the right edge of the one before.
function pinLabels(table) {
  let left = 0;
  for (const heading of table.querySelectorAll("th.label")) {
    for (const row of table.rows) row.cells[heading.cellIndex].style.left = `${left}px`;
    left += heading.getBoundingClientRect().width;
  }
}

function markOverflow(scroller) {
  scroller.classList.toggle("goes-on", scroller.scrollLeft + scroller.clientWidth < scroller.scrollWidth - 2);
  scroller.classList.toggle("scrolled", scroller.scrollLeft > 0);
}

for (const table of document.querySelectorAll("table")) {
  for (const heading of table.querySelectorAll("th")) {
    heading.title = "Sort by this column";
    heading.addEventListener("click", () => sortBy(heading, heading.ariaSort === "ascending" ? -1 : 1));
  }
  table.addEventListener("values-changed", () => {
    const sorted = table.querySelector("th[aria-sort]");
    if (sorted) sortBy(sorted, sorted.ariaSort === "ascending" ? 1 : -1);
  });
  const scroller = table.parentElement;
  scroller.addEventListener("scroll", () => markOverflow(scroller));
  const sizes = new ResizeObserver(() => {
    pinLabels(table);
    markOverflow(scroller);
  });
  sizes.observe(table);
  sizes.observe(scroller);
}
