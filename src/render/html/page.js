// Adds sorting, searching and a cue for hidden columns. The page reads whole without it.
const LONG = 10;

const add = (parent, tag, properties) =>
  parent.appendChild(Object.assign(document.createElement(tag), properties));

// A cell's first figure, or in a column of words its text. An empty cell has no key.
function key(cell, byFigure) {
  const text = cell.textContent.trim();
  if (!byFigure) return text || null;
  const figure = text.replaceAll(",", "").match(/^[(<>]?([-+]?[\d.]+)/);
  return figure && Number(figure[1]);
}

function sort(table, heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const byFigure = heading.matches(".figure, .grid th + th");
  const keyed = [...table.tBodies[0].rows].map((row) => [key(row.cells[heading.cellIndex], byFigure), row]);
  keyed.sort(([a], [b]) => {
    if (a === null || b === null) return (a === null) - (b === null);
    return sign * (byFigure ? a - b : a.localeCompare(b, "en", { numeric: true }));
  });
  table.tBodies[0].append(...keyed.map(([, row]) => row));
}

function search(box, wanted) {
  for (const row of box.querySelectorAll("tbody tr")) {
    const texts = [...row.querySelectorAll("th, .words")].map((cell) => cell.textContent.toLowerCase());
    row.classList.toggle("unmatched", !texts.some((text) => text.includes(wanted.toLowerCase())));
  }
}

for (const box of document.querySelectorAll(".scroll")) {
  const tools = Object.assign(document.createElement("div"), { className: "tools" });
  box.before(tools);
  if (box.querySelector("tbody").rows.length > LONG) {
    const field = add(tools, "input", { type: "search", placeholder: "Find a row" });
    field.ariaLabel = "Find a row in " + box.ariaLabel;
    field.oninput = () => search(box, field.value.trim());
    for (const heading of box.querySelectorAll("thead th:not(.drawn)")) {
      add(heading, "button", { title: "Sort by " + heading.textContent });
      heading.onclick = () => sort(heading.closest("table"), heading);
    }
  }
  const cue = add(tools, "span", { className: "cue", textContent: "Scroll sideways for more →" });
  new ResizeObserver(() => (cue.hidden = box.scrollWidth <= box.clientWidth + 1)).observe(box);
}
