// What is wrong with a report as it is laid out now. browser_check.py runs this in the page.
() => {
  const faults = new Set();
  const visible = (selector) =>
    [...document.querySelectorAll(selector)].filter((element) => element.checkVisibility());

  if (document.documentElement.scrollWidth > innerWidth) faults.add("the page scrolls sideways");
  if (!visible("svg circle").length) faults.add("nothing is drawn");
  for (const stray of document.querySelectorAll("img, iframe, link, script"))
    faults.add("a stray " + stray.tagName);
  for (const link of document.querySelectorAll("a")) {
    const target = link.getAttribute("href");
    const isHere = target.startsWith("#") && document.getElementById(target.slice(1));
    if (!isHere && !target.startsWith("data:text/csv")) faults.add("a link to " + target);
  }

  for (const svg of visible("svg")) {
    const frame = svg.getBoundingClientRect();
    if (12 * frame.width / svg.viewBox.baseVal.width < 10.5) faults.add("a figure's text is small");
    for (const text of svg.querySelectorAll("text")) {
      const box = text.getBoundingClientRect();
      const over = [frame.left - box.left, box.right - frame.right, frame.top - box.top,
                    box.bottom - frame.bottom];
      if (Math.max(...over) > 1) faults.add("clipped: " + text.textContent.slice(0, 40));
    }
  }

  for (const cell of visible("th, td.words")) {
    const box = cell.getBoundingClientRect();
    if (box.height > 6 * box.width) faults.add("squeezed: " + cell.textContent.slice(0, 40));
  }
  for (const table of visible("table")) {
    const lines = table.innerText.split("\n").filter((line) => line.trim());
    const widths = new Set(lines.map((line) => line.split("\t").length));
    if (widths.size > 1 || /^\s/.test(lines[0])) faults.add("a copied table is ragged: " + lines[0]);
  }
  for (const box of visible(".scroll"))
    if (matchMedia("print").matches && box.firstChild.offsetWidth > box.offsetWidth + 1)
      faults.add("a table is wider than the paper: " + box.ariaLabel);
  return [...faults];
}
