// Paper neither unfolds nor scrolls: so open every fold, and print a wide table in parts, each with its row labels.

let opened = [];

function partOf(table, columns) {
  const part = table.cloneNode(true);
  part.classList.add("part");
  for (const row of part.rows) row.replaceChildren(...columns.map((column) => row.cells[column]));
  return part;
}

addEventListener("beforeprint", () => {
  opened = [...document.querySelectorAll("main details:not([open])")];
  for (const fold of opened) fold.open = true;
  for (const table of document.querySelectorAll("table:not(.part)")) {
    const groups = JSON.parse(table.dataset.printed);
    if (groups.length > 1) table.after(...groups.map((columns) => partOf(table, columns)));
  }
});

addEventListener("afterprint", () => {
  for (const fold of opened) fold.open = false;
  for (const part of document.querySelectorAll("table.part")) part.remove();
});
