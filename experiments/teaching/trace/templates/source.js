// A user's own source, with the line behind the current step. A spot is [file, line, function].
let shownFile = null;

function listFile(file) {
  if (file === shownFile) return;
  shownFile = file;
  element("listing").replaceChildren();
  for (const line of trace.sources[file][1]) add(element("listing"), "li", line);
}

function showSource() {
  if (!trace.sources.length) return;
  const blamed = isFaulty() ? trace.fault.spots : [];
  const [file, line, name] = blamed[0] ?? state.step?.spot ?? [0];
  const listing = element("listing");
  element("source").hidden = false;
  element("source-title").textContent = trace.sources[file][0] + (line ? `, line ${line}, in ${trace.texts[name]}()` : "");
  listFile(file);
  for (const item of listing.querySelectorAll("[class]")) item.removeAttribute("class");
  for (const spot of blamed) if (spot[0] === file) listing.children[spot[1] - 1].className = "blamed";
  const current = listing.children[line - 1];
  if (!current) return;
  current.classList.add("current");
  // This scrolls the listing, and never the page.
  const top = current.offsetTop - listing.scrollTop;
  if (blamed.length || top < 0 || top + current.offsetHeight > listing.clientHeight) {
    listing.scrollTop = current.offsetTop - (listing.clientHeight - current.offsetHeight) / 2;
  }
}
