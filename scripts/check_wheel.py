"""Try a wheel as a newcomer would: check_wheel.py WHEEL.

It goes into a new environment outside the checkout, and nothing else is on the path, so there is no
compiler. The README's and the tutorial's commands must print what those pages show, and the Python
manual's first example must run.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent


def code_blocks(page: str, language: str) -> list[str]:
    text = (PROJECT / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


class Newcomer:
    def __init__(self, home: Path, wheel: Path) -> None:
        venv.create(home / "venv", with_pip=True)
        programs = str(home / "venv" / ("Scripts" if os.name == "nt" else "bin"))
        self.home = home
        self.environment = os.environ | {"PATH": programs, "PYTHONUTF8": "1"}
        for name in ("PYTHONPATH", "COLUMNS"):
            self.environment.pop(name, None)
        self.python = shutil.which("python", path=programs) or "python"
        install = [self.python, "-m", "pip", "install", "--quiet", "--only-binary", ":all:"]
        subprocess.run([*install, str(wheel)], env=self.environment, check=True)

    def types(self, command: str) -> str:
        done = subprocess.run(
            command,
            shell=True,
            cwd=self.home,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        # A gate that fails is a result, which the page shows.
        if done.returncode not in (0, 4):
            sys.exit(f"{command}\n{done.stdout}")
        return done.stdout

    def follows(self, page: str) -> int:
        """Gives the number of commands."""
        for block in code_blocks(page, "toml"):
            # The first line names the file to save it as.
            name = block.splitlines()[0].removeprefix("# ")
            (self.home / name).write_text(block, encoding="utf-8")
        commands = 0
        output = ""
        for line in "".join(code_blocks(page, "console")).splitlines():
            if line.startswith("$ "):
                output = self.types(line[2:])
                commands += 1
            elif line.strip() != "…" and line not in output:
                sys.exit(f"{page} shows {line!r}, which is not in\n{output}")
        return commands

    def runs(self, program: str) -> None:
        subprocess.run(
            [self.python, "-c", program], cwd=self.home, env=self.environment, check=True
        )


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        newcomer = Newcomer(Path(home), Path(sys.argv[1]).resolve())
        for page in ("README.md", "docs/tutorial.md"):
            commands = newcomer.follows(page)
            if commands == 0:
                sys.exit(f"{page} has no commands")
            print(f"{page}: {commands} commands print what is shown")
        newcomer.runs(code_blocks("docs/python.md", "python")[0])


if __name__ == "__main__":
    main()
