// The contents: beside a wide page, and in a bar above a narrow one. They show where the reader is.

const menu = document.querySelector("nav details");
const links = [...menu.querySelectorAll("a")];
const wide = matchMedia("(min-width: 62rem)");
const arrange = () => (menu.open = wide.matches);

function markPlace() {
  const passed = links.filter((link) => document.querySelector(link.hash).getBoundingClientRect().top < 150);
  const here = passed.at(-1) ?? links[0];
  for (const link of links) link.ariaCurrent = link === here ? "location" : null;
  menu.querySelector("summary span").textContent = here.textContent;
}

wide.addEventListener("change", arrange);
for (const link of links) link.addEventListener("click", arrange);
addEventListener("scroll", markPlace, { passive: true });
arrange();
markPlace();
