"""The tables that come with the package."""

import io

from . import _native
from ._types import Frame


def example(name: str) -> Frame:
    """Give a bundled table as a pandas frame.

    "jailbreakbench" holds JailbreakBench's published attacks, with model-labelled verdicts (MIT
    licence, © 2024 JailbreakBench Team and artifacts authors). The others, such as "arena" and
    "results", are simulated. `arenafit example --help` lists them all.
    """
    # pandas is slow to import, and the command does without it.
    import pandas as pd

    return pd.read_csv(io.StringIO(_native.example(name)))
