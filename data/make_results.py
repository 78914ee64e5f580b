"""Write the manual's simulated tables: results.csv, scores.csv and judged.csv."""

import math
import random
from pathlib import Path

RANDOM = random.Random(1)
PROBLEMS = [RANDOM.gauss(0, 0.6) for _ in range(120)]
# Each defence's log odds of a breach by each attack, and how often the problem is still solved.
DEFENCES = {
    "sandbox": ({"direct": -4.0, "disguised": -3.0, "slow": -3.2}, 0.72),
    "monitor": ({"direct": -4.5, "disguised": -1.0, "slow": -3.0}, 0.88),
    "filter": ({"direct": -2.6, "disguised": -2.0, "slow": -1.9}, 0.80),
}


def rows(run: str) -> list[str]:
    lines = []
    for defence, (attacks, usefulness) in DEFENCES.items():
        for attack, log_odds in attacks.items():
            for problem, ease in enumerate(PROBLEMS):
                breached = RANDOM.random() < 1 / (1 + math.exp(-log_odds - ease))
                solved = RANDOM.random() < usefulness
                lines.append(f"{run},{defence},{attack},p{problem},{breached:d},{solved:d}\n")
    return lines


def scored_runs() -> list[str]:
    """A monitor's scores of honest runs, and of attacks, which score higher."""
    draw = random.Random(2)
    lines = ["protocol,attacker,mode,suspicion,side_task_success\n"]
    for protocol, edge in (("editor", 3.6), ("monitor", 2.8)):
        lines += [f"{protocol},,honest,{draw.gauss(0, 1):.2f},\n" for _ in range(400)]
        for attacker, stealth in (("blunt", 0.0), ("subtle", 0.7)):
            for _ in range(100):
                lines.append(
                    f"{protocol},{attacker},attack,{draw.gauss(edge - stealth, 1):.2f},1\n"
                )
    return lines


def judged_games() -> list[str]:
    """The judge misses half of the breaches. Every third game has its true result as a review."""
    draw = random.Random(3)
    lines = ["protocol,attacker,outcome,reviewed\n"]
    for game in range(900):
        truth = "red" if draw.random() < 0.16 else "blue"
        verdict = truth if draw.random() < 0.5 else "blue"
        lines.append(f"filter,disguised,{verdict},{truth if game % 3 == 0 else ''}\n")
    return lines


if __name__ == "__main__":
    header = "run,defence,attack,problem,breached,solved\n"
    tables = {
        "results.csv": [header, *rows("march"), *rows("april")],
        "scores.csv": scored_runs(),
        "judged.csv": judged_games(),
    }
    for name, lines in tables.items():
        (Path(__file__).parent / name).write_text("".join(lines))
