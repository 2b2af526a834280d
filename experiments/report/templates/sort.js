function compare(one, other) {
  const [a, b] = [one.dataset.order, other.dataset.order];
  if (a !== undefined && b !== undefined) return a - b;
  if (a !== b) return a === undefined ? 1 : -1;
  return one.textContent.localeCompare(other.textContent, "en", { numeric: true });
}

for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of heading.parentElement.children) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const body = heading.closest("table").tBodies[0];
    const column = heading.cellIndex;
    body.append(...[...body.rows].sort((a, b) => sign * compare(a.cells[column], b.cells[column])));
  });
}
