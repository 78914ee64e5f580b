"""Open reports in headless Chromium as on a desktop, on a phone, by keyboard and in print.

With no reports given, it makes five from simulated games: the bundled arena, two audit budgets,
a pool, hostile names, and 300 attackers.
"""

import argparse
import io
import random
import shutil
import subprocess
import sys
import tempfile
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
STOPS = """() => [...document.querySelectorAll("a, .scroll")]
  .filter((stop) => stop.checkVisibility()).length"""
FOCUS = """() => {
  const stop = document.activeElement;
  const isNew = !stop.dataset.seen && stop.matches("a, .scroll");
  stop.dataset.seen = "yes";
  return isNew && getComputedStyle(stop).outlineStyle !== "none";
}"""
HEADINGS = """() => [...document.querySelectorAll("h2, h3, .caption")]
  .filter((heading) => heading.checkVisibility()).map((heading) => heading.textContent)"""


def at_width(page: Page, width: int) -> list[str]:
    page.set_viewport_size({"width": width, "height": 900})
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


def in_print(page: Page, pdf: bytes) -> list[str]:
    headings = {squeezed(heading) for heading in page.evaluate(HEADINGS)}
    sheets = [sheet.extract_text().strip() for sheet in PdfReader(io.BytesIO(pdf)).pages]
    last_lines = [sheet.splitlines()[-1] for sheet in sheets if sheet]
    stranded = [line for line in last_lines if squeezed(line) in headings]
    return [f"in print, a page ends with the heading {line!r}" for line in stranded]


def faults(browser: Browser, report: Path, pictures: Path | None) -> list[str]:
    page = browser.new_page(offline=True)
    requests: list[str] = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.resolve().as_uri())

    def photograph(view: str) -> None:
        if pictures:
            page.screenshot(path=pictures / f"{report.stem}-{view}.png", full_page=True)

    found = at_width(page, DESKTOP)
    photograph("desktop")
    found += by_keyboard(page) + in_the_dark(page) + at_width(page, PHONE)
    photograph("phone")
    page.emulate_media(media="print")
    found += at_width(page, PAPER)
    pdf = page.pdf(format="A4")
    found += in_print(page, pdf)
    if pictures:
        (pictures / f"{report.stem}.pdf").write_bytes(pdf)
    page.close()
    return found + [f"it asks for {url}" for url in requests[1:]]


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
    logs = [sys.executable, str(PROJECT / "data" / "make_eval_logs.py"), str(folder / "logs")]
    subprocess.run(logs, check=True)


def make_reports(binary: str, folder: Path) -> list[Path]:
    write_tables(binary, folder)
    jobs = [
        (PROJECT / "data" / "arena.csv", ["--cluster", "task"]),
        (folder / "logs", ["--audit-budget", "2%,5%"]),
        *((folder / name, []) for name in ("pool.csv", "names.csv", "many.csv")),
    ]
    reports = []
    for table, flags in jobs:
        reports.append(folder / f"{table.stem}.html")
        command = [binary, "report", str(table), *flags, "--replicates", "200"]
        subprocess.run([*command, "-o", str(reports[-1])], check=True, capture_output=True)
    return reports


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
    failed = False
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        for report in options.reports or make_reports(options.binary, Path(folder)):
            found = faults(browser, report, options.screenshots)
            print(f"{report.name}: {'; '.join(found[:6]) or 'ok'}")
            failed |= bool(found)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
