// Any model: a row of values for each variable, and the constraints on the one in hand.
const MOST_CONSTRAINTS = 60;

class Variables {
  key = [
    ...onlyIf(trace.givens.length, ["■", COLOUR.ink, "given"]),
    ["■", COLOUR.place, "placed"],
    ...onlyIf(infers, ["■", COLOUR.direct, "ruled out by a placement"]),
    ...onlyIf(chains, ["■", COLOUR.inferred, "ruled out by a chain"]),
    ...onlyIf(infers, ["□", COLOUR.ink, "named in the list"]),
  ];

  constructor() {
    const table = add(element("board"), "table");
    this.rows = trace.rows.map(([variable, name, words]) => {
      const row = table.insertRow();
      add(row, "th", name);
      const cell = row.insertCell();
      return { variable, name, row, chips: trace.domains[variable].map((value, index) => [value, add(cell, "span", words[index])]) };
    });
  }

  draw() {
    const step = state.step?.kind === "solution" ? null : state.step;
    const fresh = new Set(marked().flatMap((removal) => removal.pairs).map(String));
    this.rows.forEach(({ variable, row, chips }) => {
      row.classList.toggle("current", variable === step?.variable);
      row.classList.toggle("emptied", variable === moment().emptied);
      for (const [value, chip] of chips) {
        const look = this.look(step, variable, value) + (fresh.has(`${variable},${value}`) ? " fresh" : "");
        if (chip.className !== look) chip.className = look;
      }
    });
    this.reveal(".emptied");
    this.reveal(".current");
    this.listConstraints(step);
  }

  look(step, variable, value) {
    if (["try", "reject"].includes(step?.kind) && step.variable === variable && step.value === value) return step.kind;
    if (givens.has(variable)) return "given";
    if (state.assigned.get(variable) === value) return "chosen";
    return state.gone[variable].get(value) ?? (state.assigned.has(variable) ? "gone" : "");
  }

  // Scrolls the table, and never the page. In a row too tall to fit, it is the value in hand that matters.
  reveal(selector) {
    const frame = element("board");
    let target = frame.querySelector(selector);
    if (target?.offsetHeight > frame.clientHeight) target = target.querySelector(".try, .reject, .chosen") ?? target.firstChild;
    if (!target) return;
    const outer = frame.getBoundingClientRect();
    const inner = target.getBoundingClientRect();
    const room = Math.max(0, Math.min(40, (outer.height - inner.height) / 2));
    if (inner.top < outer.top + room) frame.scrollTop -= outer.top + room - inner.top;
    else if (inner.bottom > outer.bottom - room) frame.scrollTop += inner.bottom - outer.bottom + room;
  }

  listConstraints(step) {
    const acted = new Set(marked().flatMap((removal) => removal.constraints));
    const looks = ["broken", "acted", ""];
    const rank = (number) => (moment().constraints?.includes(number) ? 0 : acted.has(number) ? 1 : 2);
    const isOwn = (number) => !step || trace.constraints[number][2].includes(step.variable);
    const numbers = [...trace.constraints.keys()].filter((number) => isOwn(number) || rank(number) < 2).sort((a, b) => rank(a) - rank(b));
    element("constraints").hidden = false;
    const which = step ? ` on ${this.rows.find((row) => row.variable === step.variable).name}` : "";
    element("constraints-title").textContent = `${numbers.every(isOwn) ? "The constraints" : "The constraints that acted, and those"}${which}`;
    const list = element("formulas");
    list.replaceChildren();
    for (const number of numbers.slice(0, MOST_CONSTRAINTS)) {
      const [text, where] = trace.constraints[number];
      add(add(list, "li", `${text} `, looks[rank(number)]), "small", `constraint ${number + 1}${where ? `, ${where}` : ""}`);
    }
    if (numbers.length > MOST_CONSTRAINTS) add(list, "li", `and ${numbers.length - MOST_CONSTRAINTS} more`);
    if (!numbers.length) add(list, "li", "none");
  }
}
