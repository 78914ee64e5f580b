"""Compile a two-column paper with every kind of table and figure, and fail on an overfull box.

It needs pdflatex. The tables are the simulated ones in `data/`, and any others that are given.
"""

import argparse
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

DATA = Path(__file__).parents[1] / "data"
WIDTH = "244pt"
ARENA = "arena.csv --cluster task"
# Each of these has a picture besides its table.
DRAWN = [
    f"fit {ARENA}",
    f"fit {ARENA} --term protocol --show elo,interval --title ''",
    f"intervals {ARENA} --term protocol --replicates 200",
    f"heatmap {ARENA}",
    f"heatmap {ARENA} --matrix actual",
    f"contrasts {ARENA} --term protocol --against resampling",
    f"ranks {ARENA} --replicates 200",
    f"check {ARENA}",
    f"safety {ARENA} --blue protocol",
    f"compare {ARENA} --against resampling",
    "safety {logs} --audit-budget 2%,5%,10% --where folder.0=week1 --show budget,lower",
    "safety {logs} --audit-budget 2% --where folder.0=week1",
    "replay arena rounds.csv",
    "replay tournament matches.csv --compare --shuffles 50",
    "replay cohort attempts.csv",
]
TABLES = [
    "table arena.csv --blue protocol --context none",
    "plan arena.csv --blue protocol --context none --budget 300",
    f"power {ARENA} --gap 5% --against resampling",
    "predict {fit} matchups.csv",
    "pair matches.csv",
]
PREAMBLE = r"""\documentclass[10pt,twocolumn]{article}
\usepackage{graphicx}
\setlength{\textwidth}{506pt}\setlength{\columnsep}{18pt}\setlength{\oddsidemargin}{-18pt}
\setlength{\textheight}{680pt}\setlength{\topmargin}{-50pt}
\raggedbottom
\begin{document}
"""


def write(binary: Path, command: str, file: Path) -> None:
    words = [str(binary), *shlex.split(command), "--width", WIDTH, "-o", str(file)]
    ran = subprocess.run(words, cwd=DATA, capture_output=True, text=True, check=False)
    if ran.returncode:
        sys.exit(f"{command}\n{ran.stderr}")


def source(binary: Path, drawn: list[str], folder: Path) -> str:
    places = {"logs": folder / "logs", "fit": folder / "fit.json"}
    subprocess.run([sys.executable, DATA / "make_eval_logs.py", places["logs"]], check=True)
    write(binary, f"fit arena.csv --save {places['fit']}", folder / "saved.tex")
    parts = [PREAMBLE]
    for number, pattern in enumerate([*drawn, *TABLES]):
        command = pattern.format(**places)
        write(binary, command, folder / f"{number}.tex")
        parts.append(rf"\section{{{command.split()[0]}}}\input{{{number}}}")
        if pattern in drawn:
            picture = f"{number}.png" if number == 1 else f"{number}.pdf"
            write(binary, command, folder / picture)
            parts.append(rf"\medskip\noindent\includegraphics{{{picture}}}\par")
    return "\n".join([*parts, r"\end{document}"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("commands", nargs="*", help="further verbs with their input and flags")
    parser.add_argument("--save", type=Path, help="keep the paper as this PDF")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        paper = source(options.binary.resolve(), DRAWN + options.commands, folder)
        (folder / "paper.tex").write_text(paper)
        latex = ["pdflatex", "-interaction=nonstopmode", "paper"]
        ran = subprocess.run(latex, cwd=folder, capture_output=True, check=False)
        log = (folder / "paper.log").read_text(errors="replace")
        if options.save:
            options.save.write_bytes((folder / "paper.pdf").read_bytes())
    faults = re.findall(r"^(?:Overfull|!).*", log, re.MULTILINE)
    print("\n".join(faults) or "no overfull box")
    return int(bool(faults or ran.returncode))


if __name__ == "__main__":
    sys.exit(main())
