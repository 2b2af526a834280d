// The search tree. Each leaf has a column of its own, and a parent stands over the leaves that it has so far.
const nodes = [{ parent: null, depth: 0, born: 0, left: 0, died: Infinity }];
{
  let current = nodes[0], leaves = 0;
  steps.forEach((step, index) => {
    if (step.kind === "place") {
      if (current.hasChild) leaves += 1;
      current.hasChild = true;
      current = { parent: current, depth: current.depth + 1, born: index + 1, left: leaves, died: Infinity };
      nodes.push(current);
    } else if (step.kind === "remove") {
      Object.assign(current, { died: index + 1, right: leaves });
      current = current.parent;
    } else if (step.kind === "solution") {
      current.solved = index + 1;
    } else if (step.kind === "invalid") {
      current.kept = index + 1;
    }
  });
}
const deepest = nodes.reduce((depth, node) => Math.max(depth, node.depth), 1);

function drawTree() {
  const canvas = element("tree"), [width, height] = [canvas.clientWidth, canvas.clientHeight];
  const pen = freshPen(canvas), grown = nodes.slice(0, state.counts.place + 1);
  const last = grown.at(-1).left, columns = Math.max(last + 1, 8), isLive = (node) => node.died > state.position;
  const place = (node) => [
    12 + (width - 24) * ((node.left + (isLive(node) ? last : node.right) + columns - last) / 2) / columns,
    12 + (height - 24) * node.depth / deepest,
  ];
  const radius = Math.min(4, width / columns / 3, height / deepest / 3);

  function edges(chosen, strokeStyle, lineWidth) {
    Object.assign(pen, { strokeStyle, lineWidth }).beginPath();
    for (const node of chosen.filter((one) => one.parent)) {
      pen.moveTo(...place(node.parent));
      pen.lineTo(...place(node));
    }
    pen.stroke();
  }

  function dots(chosen, fillStyle, size) {
    Object.assign(pen, { fillStyle }).beginPath();
    for (const [x, y] of chosen.map(place)) {
      pen.moveTo(x, y);
      pen.arc(x, y, size, 0, 2 * Math.PI);
    }
    pen.fill();
  }

  const branch = grown.filter(isLive);
  edges(grown, COLOUR.faint, columns > 200 ? 0.5 : 1);
  if (radius > 1.2) dots(grown, COLOUR.faint, radius);
  edges(branch, COLOUR.place, 2.5);
  dots(branch, COLOUR.place, Math.min(4, height / deepest / 2.5));
  dots(grown.filter((node) => node.solved <= state.position), COLOUR.solution, Math.max(3, radius * 1.5));
  dots(grown.filter((node) => node.kept <= state.position), COLOUR.invalid, Math.max(3, radius * 1.5));
}
