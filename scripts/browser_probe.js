// What is wrong with a report as it is laid out now. browser_check.py runs this in the page.
() => {
  const faults = new Set();
  const visible = (selector) =>
    [...document.querySelectorAll(selector)].filter((element) => element.checkVisibility());

  if (document.documentElement.scrollWidth > innerWidth) faults.add("the page scrolls sideways");
  if (!visible("svg circle").length) faults.add("nothing is drawn");
  for (const stray of document.querySelectorAll("img, iframe, link, script:not(footer + script), script + script"))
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
  // A word is broken if its letters stand on two lines. Only a very long one may be.
  const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  while (texts.nextNode()) {
    if (!texts.currentNode.parentNode.matches("th, td.words")) continue;
    for (const word of texts.currentNode.data.matchAll(/\b[a-z]{2,12}(?![a-z])/gi)) {
      range.setStart(texts.currentNode, word.index);
      range.setEnd(texts.currentNode, word.index + word[0].length);
      if (range.getClientRects().length > 1) faults.add("a word is broken: " + word[0]);
    }
  }
  for (const table of visible("table")) {
    const lines = table.innerText.split("\n").filter((line) => line.trim()).slice(table.caption ? 1 : 0);
    const widths = new Set(lines.map((line) => line.split("\t").length));
    if (widths.size > 1 || /^\s/.test(lines[0])) faults.add("a copied table is ragged: " + lines[0]);
  }
  for (const box of visible(".scroll")) {
    const isCut = box.scrollWidth > box.clientWidth + 1;
    if (matchMedia("print").matches) {
      if (isCut) faults.add("a table is wider than the paper: " + box.ariaLabel);
      continue;
    }
    if (isCut !== box.previousSibling.querySelector(".cue").checkVisibility())
      faults.add("the cue for hidden columns is wrong: " + box.ariaLabel);
    if (innerWidth < 600 && box.offsetHeight > innerHeight)
      faults.add("the headings scroll out of view: " + box.ariaLabel);
    const table = box.lastChild;
    box.scrollTo(table.offsetWidth - box.clientWidth, box.scrollHeight);
    const frame = box.getBoundingClientRect();
    const corner = table.rows[0].cells[0].getBoundingClientRect();
    if (corner.left < frame.left - 1 || corner.top < frame.top - 1)
      faults.add("a scrolled table loses its names: " + box.ariaLabel);
    box.scrollTo(0, 0);
  }
  return [...faults];
}
