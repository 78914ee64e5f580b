"""Write results.csv, the tutorial's simulated results: two runs of three defences."""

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


if __name__ == "__main__":
    header = "run,defence,attack,problem,breached,solved\n"
    text = "".join([header, *rows("march"), *rows("april")])
    (Path(__file__).parent / "results.csv").write_text(text)
