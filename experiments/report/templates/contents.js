// The contents: beside a wide page, and in a bar above a narrow one. They show where the reader is.

const menu = document.querySelector("nav details");
const links = [...menu.querySelectorAll("a")];
const wide = matchMedia("(min-width: 62rem)");
const arrange = () => (menu.open = wide.matches);

const topOf = (link) => document.querySelector(link.hash).getBoundingClientRect().top;
const NEAR_THE_TOP = 150; // pixels

// The last headings cannot scroll to the top. So at the end of the page the place is the link that was followed,
// if its heading is in view, and otherwise the last.
function place() {
  const isAtEnd = scrollY + innerHeight >= document.documentElement.scrollHeight - 2;
  const reach = isAtEnd ? innerHeight : NEAR_THE_TOP;
  const followed = links.find((link) => link.hash === location.hash);
  if (followed && topOf(followed) >= 0 && topOf(followed) < reach) return followed;
  if (scrollY === 0) return links[0];
  return links.findLast((link) => topOf(link) < reach) ?? links[0];
}

function markPlace() {
  const here = place();
  for (const link of links) link.ariaCurrent = link === here ? "location" : null;
  menu.querySelector("summary span").textContent = here.textContent;
}

wide.addEventListener("change", arrange);
for (const link of links) link.addEventListener("click", arrange);
addEventListener("scroll", markPlace, { passive: true });
addEventListener("hashchange", markPlace);
arrange();
markPlace();
