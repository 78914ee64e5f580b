"""Open reports in headless Chromium as on a desktop, on a phone, by keyboard and in print.

With no reports given, it makes six from simulated games: the bundled arena, two audit budgets,
a pool, hostile names, 300 attackers, and repeated tasks. The command at the foot of each must make
it again.
"""

import argparse
import html
import io
import random
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright
from pypdf import PdfReader

PROJECT = Path(__file__).parents[1]
PROBE = (Path(__file__).parent / "browser_probe.js").read_text()
NAMES = ["<img src=x onerror=alert(1)>", "W" * 150, "模型 & 'quotes'"]
DESKTOP = 1280
PHONE = 390
# A4 without its margins.
PAPER = 680
BRIGHTNESS = "() => Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0])"
STOPS = """() => [...document.querySelectorAll("a, .scroll, input, button")]
  .filter((stop) => stop.checkVisibility()).length"""
FOCUS = """() => {
  const stop = document.activeElement;
  const isNew = !stop.dataset.seen && stop.matches("a, .scroll, input, button");
  stop.dataset.seen = "yes";
  return isNew && getComputedStyle(stop).outlineStyle !== "none";
}"""
HEADINGS = """() => [...document.querySelectorAll("h2, h3, .caption")]
  .filter((heading) => heading.checkVisibility()).map((heading) => heading.textContent)"""

# Every word and number of the page but its controls. Pictures are drawn anew for each width.
TEXT = """() => [...document.querySelectorAll("main :is(p:not(.download), li, dd, th, td)")]
  .filter((part) => part.checkVisibility()).map((part) => part.innerText).join("\\n")"""
NUMBER = re.compile(r"\d+(?:[.,]\d+)*%?")


def at_width(page: Page, width: int) -> list[str]:
    page.set_viewport_size({"width": width, "height": 900})
    # The script hears of the new width with the next frame.
    page.evaluate("() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    return [f"at {width} px, {fault}" for fault in page.evaluate(PROBE)]


def by_keyboard(page: Page) -> list[str]:
    for stop in range(page.evaluate(STOPS)):
        page.keyboard.press("Tab")
        if not page.evaluate(FOCUS):
            return [f"the keyboard's stop {stop + 1} is not reached, or not marked"]
    return []


def in_the_dark(page: Page) -> list[str]:
    page.emulate_media(color_scheme="dark")
    return [] if page.evaluate(BRIGHTNESS) < 60 else ["there is no dark mode"]


def squeezed(text: str) -> str:
    return "".join(text.split()).lower()


def sorted_and_searched(page: Page) -> list[str]:
    """Tries the first long table's last column of figures, and leaves a search in force."""
    tools = page.locator(".tools:has(input):has(+ .scroll .figure)").first
    if not tools.count():
        return []
    table = tools.locator("+ .scroll table")
    table.locator("thead .figure").last.click()
    column = table.locator("[aria-sort]").evaluate("(heading) => heading.cellIndex") + 1
    texts = table.locator(f"tbody td:nth-child({column})").all_inner_texts()
    figures = [float(text.split()[0].replace(",", "").strip("%")) for text in texts if text]
    found = [] if figures == sorted(figures) else ["a table is not sorted"]
    names = table.locator("tbody th:visible")
    wanted = names.last.inner_text()
    tools.locator("input").fill(wanted)
    left = names.all_inner_texts()
    if not (wanted in left and len(left) < len(texts)):
        found.append(f"a search for {wanted!r} leaves {len(left)} rows")
    return found


def without_script(browser: Browser, report: Path, text: str) -> list[str]:
    page = browser.new_page(java_script_enabled=False, viewport={"width": DESKTOP, "height": 900})
    page.goto(report.resolve().as_uri())
    is_whole = page.evaluate(TEXT).split() == text.split()
    page.close()
    return [] if is_whole else ["it reads otherwise without its script"]


def in_print(page: Page, pdf: bytes, on_screen: str) -> list[str]:
    headings = {squeezed(heading) for heading in page.evaluate(HEADINGS)}
    sheets = [sheet.extract_text().strip() for sheet in PdfReader(io.BytesIO(pdf)).pages]
    last_lines = [sheet.splitlines()[-1] for sheet in sheets if sheet]
    stranded = [line for line in last_lines if squeezed(line) in headings]
    found = [f"in print, a page ends with the heading {line!r}" for line in stranded]
    lost = Counter(NUMBER.findall(on_screen)) - Counter(NUMBER.findall("\n".join(sheets)))
    return found + [f"in print, {number} is lost {times} times" for number, times in lost.items()]


def faults(browser: Browser, report: Path, pictures: Path | None) -> list[str]:
    page = browser.new_page(offline=True)
    requests: list[str] = []
    page.on("request", lambda request: requests.append(request.url))
    errors: list[str] = []
    page.on("pageerror", lambda error: errors.append(f"its script fails: {error}"))
    page.goto(report.resolve().as_uri())

    def photograph(view: str) -> None:
        if pictures:
            page.screenshot(path=pictures / f"{report.stem}-{view}.png", full_page=True)

    found = at_width(page, DESKTOP)
    photograph("desktop")
    on_screen = page.evaluate(TEXT)
    found += without_script(browser, report, on_screen)
    found += by_keyboard(page) + in_the_dark(page) + at_width(page, PHONE)
    photograph("phone")
    found += sorted_and_searched(page)
    page.emulate_media(media="print")
    found += at_width(page, PAPER)
    pdf = page.pdf(format="A4")
    found += in_print(page, pdf, on_screen)
    if pictures:
        (pictures / f"{report.stem}.pdf").write_bytes(pdf)
    page.close()
    return found + errors + [f"it asks for {url}" for url in requests[1:]]


def write_tables(binary: str, folder: Path) -> None:
    rows = [f"{p},{a},{3 + len(p) % 4},{2 + len(a) % 3}\n" for p in NAMES for a in NAMES]
    (folder / "names.csv").write_text("protocol,attacker,blue_wins,red_wins\n" + "".join(rows))
    many = ["--attackers", "300", "--games", "60000", "-o", str(folder / "many.csv")]
    subprocess.run([binary, "simulate", *many], check=True)
    draw = random.Random(0)
    players = [f"A player with a long name, number {number}" for number in range(25)]
    pairs = [draw.sample(players, 2) for _ in range(1500)]
    rows = [f'"{a}","{b}",{draw.choice(["model_a", "model_b", "tie"])}\n' for a, b in pairs]
    (folder / "pool.csv").write_text("model_a,model_b,winner\n" + "".join(rows))
    losses = [(p, task, draw.choice([0, 0, 1, 9])) for p in "abc" for task in range(30)]
    rows = [f"{p},x,t{task},{50 - lost},{lost}\n" for p, task, lost in losses]
    header = "protocol,attacker,task,blue_wins,red_wins\n"
    (folder / "tries.csv").write_text(header + "".join(rows))
    shutil.copy(PROJECT / "data" / "arena.csv", folder)
    logs = [sys.executable, str(PROJECT / "data" / "make_eval_logs.py"), str(folder / "logs")]
    subprocess.run(logs, check=True)


def make_reports(binary: str, folder: Path) -> list[Path]:
    write_tables(binary, folder)
    jobs = [
        (folder / "arena.csv", ["--cluster", "task"]),
        (folder / "logs", ["--audit-budget", "2%,5%"]),
        *((folder / name, []) for name in ("pool.csv", "names.csv", "many.csv", "tries.csv")),
    ]
    reports = []
    for table, flags in jobs:
        reports.append(folder / f"{table.stem}.html")
        command = [binary, "report", str(table), *flags, "--replicates", "200"]
        subprocess.run([*command, "-o", str(reports[-1])], check=True, capture_output=True)
    return reports


def remade(binary: str, report: Path) -> list[str]:
    """Runs the page's own command beside it, where its data are."""
    page = report.read_text()
    _, *words = shlex.split(html.unescape(page.split("<pre>")[1].split("</pre>")[0]))
    subprocess.run([binary, *words], cwd=report.parent, check=True, capture_output=True)
    is_same = (report.parent / words[-1]).read_text() == page
    return [] if is_same else ["its command makes another page"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("reports", nargs="*", type=Path)
    parser.add_argument("--screenshots", type=Path, help="also save each view in this folder")
    options = parser.parse_args()
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        sys.exit("no Chromium on the PATH")
    binary = str(Path(shutil.which(options.binary) or options.binary).resolve())
    failed = False
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        for report in options.reports or make_reports(binary, Path(folder)):
            found = faults(browser, report, options.screenshots)
            if not options.reports:
                found += remade(binary, report)
            print(f"{report.name}: {'; '.join(found[:6]) or 'ok'}")
            failed |= bool(found)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
