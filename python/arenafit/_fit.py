"""A fit, and the questions that can be asked of it."""

import functools
from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from typing import Any, Concatenate, Literal, ParamSpec, TypeVar

from ._config import completed, configured, of_methods
from ._errors import UsageError
from ._frames import Library, frame, library, native_input, numbers_frame, paths
from ._keywords import checked, given, taken_by
from ._native import Fit as NativeFit
from ._native import Note, Table
from ._native import fit as native_fit
from ._native import load as native_load
from ._notes import UNUSED_OPTION, say
from ._picture import Picture, as_latex, as_picture
from ._types import (
    AuditRule,
    Conditions,
    Data,
    Decimal,
    Fields,
    Frame,
    Interval,
    Lists,
    Method,
    Names,
    Pairs,
    Path,
    Quantity,
    Recodes,
    Reduce,
    Resample,
    Result,
    Ties,
)

_PICTURES = ("ratings", "intervals", "heatmap", "contrasts", "ranks", "check")
# The verb whose settings each method takes.
_VERBS = {name: name for name in (*_PICTURES, "power", "report")} | {"ratings": "fit"}
_STYLE = ("width", "title", "show")
# The settings of the verb `fit` that only methods take.
_FOR_METHODS = ("term", *_STYLE)
# A method that has no use for one of these warns, so that one dict can serve them all.
_SHARED = (
    "term",
    "against",
    "rows",
    "columns",
    "matrix",
    "interval",
    "confidence",
    "replicates",
    "seed",
    "resample",
    "anytime",
)
_question = checked(ignored=_SHARED)
_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


def _with_settings(
    method: Callable[Concatenate["Fit", _Parameters], _Result],
) -> Callable[Concatenate["Fit", _Parameters], _Result]:
    """Gives a method the settings of its verb, from the `config` of the fit."""
    call: Callable[..., _Result] = method

    @functools.wraps(call)
    def with_settings(
        self: "Fit", /, *args: _Parameters.args, **keywords: _Parameters.kwargs
    ) -> _Result:
        found = self._settings.get(method.__name__, {})
        return call(self, *args, **completed(method, (self, *args), keywords, found, _STYLE))

    return with_settings


def _written(keywords: Mapping[str, object]) -> list[str]:
    return [f"{name}={value!r}" for name, value in keywords.items()]


def _call(function: str, data: object, keywords: Mapping[str, object]) -> str:
    """The call as its source would read."""
    source = repr(str(data)) if isinstance(data, str | PathLike) else "data"
    return f"arenafit.{function}({', '.join([source, *_written(keywords)])})"


class Fit:
    """A fitted model, from `arenafit.fit` or `arenafit.load`.

    Each method takes the flags of its verb as keywords. The interval keywords (`interval`,
    `confidence`, `replicates`, `seed`, `resample`, `anytime`) default to those given to `fit`.
    Tables are frames of the input's library, with the columns of the command's CSV.

    Methods that ask for the same bootstrap share its refits. A fit can be pickled.
    """

    _native: NativeFit
    _ratings: Table | None
    _call: str
    _library: Library
    _said: set[str]
    _settings: dict[str, dict[str, Any]]

    def __init__(self, data: Data, options: Mapping[str, Any]) -> None:
        """The same as `arenafit.fit(data, **options)`."""
        vars(self).update(vars(fit(data, **options)))

    @classmethod
    def _of(cls, fitted: tuple[NativeFit, Table], call: str, kind: Library) -> "Fit":
        self = cls.__new__(cls)
        self._native, self._ratings = fitted
        self._call = call
        self._library = kind
        self._settings = {}
        self._said = {note.text for note in self._ratings.notes}
        say(self._ratings.notes)
        return self

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_ratings": None}

    def _say(self, notes: Iterable[Note]) -> None:
        """Each note is given once for a fit, and an unused keyword in every call that has it."""
        new = [note for note in notes if note.text not in self._said]
        self._said.update(note.text for note in new if note.code != UNUSED_OPTION)
        say(new)

    def _table(self, what: str, keywords: dict[str, object]) -> Table:
        if what != "ratings" or keywords:
            return self._native.table(what, keywords)
        if self._ratings is None:
            self._ratings = self._native.table(what, keywords)
        return self._ratings

    def _frame(self, table: Table) -> Frame:
        self._say(table.notes)
        return frame(table, self._library)

    @_question
    @_with_settings
    def ratings(
        self,
        term: Names | None = None,
        *,
        interval: Interval | None = None,
        confidence: float | None = None,
        replicates: int | None = None,
        seed: int | None = None,
        resample: Resample | None = None,
        anytime: bool = False,
    ) -> Frame:
        """The rating and interval of every level, or of one `term`'s, best first."""
        return self._frame(self._table("ratings", given(locals())))

    @_question
    @_with_settings
    def power(
        self,
        *,
        half_width: float | str | None = None,
        gap: float | str | None = None,
        power: float | None = None,
        term: Names | None = None,
        against: str | None = None,
        between: tuple[str, str] | None = None,
        interval: Interval | None = None,
        confidence: float | None = None,
        replicates: int | None = None,
        seed: int | None = None,
        resample: Resample | None = None,
        anytime: bool = False,
    ) -> Frame:
        """The tasks and games that a question needs. A size is Elo, or safety as in `"5%"`."""
        return self._frame(self._table("power", given(locals())))

    @_question
    @_with_settings
    def intervals(
        self,
        term: Names | None = None,
        *,
        confidence: float | None = None,
        replicates: int | None = None,
        seed: int | None = None,
        resample: Resample | None = None,
        anytime: bool = False,
    ) -> Frame:
        """The kinds of interval side by side. The verdict comes as a note."""
        return self._frame(self._table("intervals", given(locals())))

    @_question
    @_with_settings
    def heatmap(
        self,
        rows: str | None = None,
        columns: str | None = None,
        matrix: Quantity | None = None,
        *,
        interval: Interval | None = None,
        confidence: float | None = None,
        replicates: int | None = None,
        seed: int | None = None,
        resample: Resample | None = None,
        anytime: bool = False,
    ) -> Frame:
        """Predicted against actual safety, or with `matrix` one quantity as a grid."""
        return self._frame(self._table("heatmap", given(locals())))

    @_question
    @_with_settings
    def contrasts(
        self,
        term: Names | None = None,
        against: str | None = None,
        *,
        interval: Interval | None = None,
        confidence: float | None = None,
        replicates: int | None = None,
        seed: int | None = None,
        resample: Resample | None = None,
        anytime: bool = False,
    ) -> Frame:
        """Differences within a term, by default the players."""
        return self._frame(self._table("contrasts", given(locals())))

    @_question
    @_with_settings
    def ranks(
        self,
        term: Names | None = None,
        *,
        interval: Interval | None = None,
        confidence: float | None = None,
        replicates: int | None = None,
        seed: int | None = None,
        resample: Resample | None = None,
        anytime: bool = False,
    ) -> Frame:
        """Simultaneous rank intervals, and each level's chance of being first."""
        return self._frame(self._table("ranks", given(locals())))

    @_question
    @_with_settings
    def check(self, *, seed: int | None = None) -> Frame:
        """Whether the model fits, and what each term adds."""
        return self._frame(self._table("check", given(locals())))

    @_question
    def covariance(
        self,
        *,
        interval: Interval | None = None,
        replicates: int | None = None,
        seed: int | None = None,
        resample: Resample | None = None,
        anytime: bool = False,
    ) -> Frame:
        """The ratings' covariance in Elo², with a row and a column for each row of `ratings()`.

        Columns are named `term=level`. The diagonal is the square of `se`.
        """
        numbers = self._native.covariance(given(locals()))
        self._say(numbers.notes)
        return numbers_frame(numbers, self._library, square=True)

    @_question
    def draws(
        self,
        replicates: int | None = None,
        *,
        seed: int | None = None,
        resample: Resample | None = None,
        anytime: bool = False,
    ) -> Frame:
        """The ratings of each bootstrap refit in Elo, with a column for each row of `ratings()`.

        Columns are named `term=level`. A level that a refit says nothing of is missing.
        """
        numbers = self._native.draws(given(locals()))
        self._say(numbers.notes)
        return numbers_frame(numbers, self._library)

    @_question
    def predict(
        self,
        data: Data,
        *,
        records: str | None = None,
        win_matrix: bool = False,
        wide: Lists | None = None,
        field: Fields | None = None,
        recode: Recodes | None = None,
        where: Conditions | None = None,
        only: Lists | None = None,
        latest: Names | None = None,
        drop_missing: bool = False,
        decimal: Decimal | None = None,
        sheet: str | None = None,
        interval: Interval | None = None,
        confidence: float | None = None,
        replicates: int | None = None,
        seed: int | None = None,
        resample: Resample | None = None,
        anytime: bool = False,
    ) -> Frame:
        """The safety of the matchups in a frame or a file."""
        keywords = given(locals(), "data")
        table = self._native.predict(native_input(data), keywords)
        self._say(table.notes)
        return frame(table, self._library if paths(data) else library(data))

    def _styled(self, what: str, keywords: Mapping[str, object]) -> tuple[Table, list[Any]]:
        """The table of the method called `what`, and the values of `_STYLE`."""
        if what not in _PICTURES:
            raise UsageError(f"{what!r} has no picture\n  the choices are {', '.join(_PICTURES)}")
        method = getattr(self, what)
        found = self._settings.get(what, {})
        question = {name: value for name, value in keywords.items() if name not in _STYLE}
        question = completed(method, (), taken_by(method, question, _SHARED), found, _STYLE)
        table = self._table(what, question)
        self._say(table.notes)
        return table, [keywords.get(name, found.get(name)) for name in _STYLE]

    @_question
    def plot(
        self,
        what: Result = "ratings",
        *,
        width: str | None = None,
        title: str | None = None,
        show: Names | None = None,
        term: Names | None = None,
        against: str | None = None,
        rows: str | None = None,
        columns: str | None = None,
        matrix: Quantity | None = None,
        interval: Interval | None = None,
        confidence: float | None = None,
        replicates: int | None = None,
        seed: int | None = None,
        resample: Resample | None = None,
        anytime: bool = False,
    ) -> Picture:
        """The picture of the method called `what`, which takes the same keywords.

        With a `width` such as `"3.3in"`, it is laid out for a column that wide.
        """
        table, style = self._styled(what, given(locals(), "what"))
        return as_picture(table, *style)

    @_question
    def latex(
        self,
        what: Result = "ratings",
        *,
        width: str | None = None,
        title: str | None = None,
        show: Names | None = None,
        term: Names | None = None,
        against: str | None = None,
        rows: str | None = None,
        columns: str | None = None,
        matrix: Quantity | None = None,
        interval: Interval | None = None,
        confidence: float | None = None,
        replicates: int | None = None,
        seed: int | None = None,
        resample: Resample | None = None,
        anytime: bool = False,
    ) -> str:
        """The table of the method called `what` as LaTeX. The keywords are those of `plot`."""
        table, style = self._styled(what, given(locals(), "what"))
        return as_latex(table, *style)

    @_question
    @_with_settings
    def report(
        self,
        path: Path | None = None,
        *,
        term: Names | None = None,
        title: str | None = None,
        interval: Interval | None = None,
        confidence: float | None = None,
        replicates: int | None = None,
        seed: int | None = None,
        resample: Resample | None = None,
        anytime: bool = False,
    ) -> str | None:
        """Writes one self-contained HTML page to decide on, or with no path returns it."""
        keywords = given(locals(), "path")
        call = f"{self._call}.report({', '.join(_written(keywords))})"
        page, notes = self._native.report(path, call, keywords)
        self._say(notes)
        return page if path is None else None

    @_question
    def save(
        self,
        path: Path,
        *,
        interval: Interval | None = None,
        confidence: float | None = None,
        replicates: int | None = None,
        seed: int | None = None,
        resample: Resample | None = None,
        anytime: bool = False,
    ) -> None:
        """Writes the fit as versioned JSON, for `arenafit.load` and `arenafit predict`."""
        self._say(self._native.save(path, given(locals(), "path")))

    def __repr__(self) -> str:
        return self._table("ratings", {}).text()

    def _repr_html_(self) -> str:
        return self._table("ratings", {}).html()


@checked()
@configured("fit", _FOR_METHODS)
def fit(
    data: Data = (),
    *,
    blue: Names | None = None,
    red: Names | None = None,
    context: Names | None = None,
    pair: Pairs | None = None,
    advantage: bool = False,
    covariate: Names | None = None,
    cluster: Names | None = None,
    weight: str | None = None,
    outcome: str | None = None,
    blue_wins: str | None = None,
    red_wins: str | None = None,
    games: str | int | None = None,
    count: str | None = None,
    blue_rate: str | None = None,
    red_rate: str | None = None,
    scores: Names | None = None,
    reduce: Reduce | None = None,
    records: str | None = None,
    win_matrix: bool = False,
    wide: Lists | None = None,
    field: Fields | None = None,
    recode: Recodes | None = None,
    where: Conditions | None = None,
    only: Lists | None = None,
    latest: Names | None = None,
    drop_missing: bool = False,
    decimal: Decimal | None = None,
    sheet: str | None = None,
    audit_budget: Names | None = None,
    no_audit: bool = False,
    audit_rule: AuditRule | None = None,
    honest_by: Names | None = None,
    side_task_only: bool = False,
    monitor: str | None = None,
    run: str | None = None,
    verdict: str | None = None,
    by: str | None = None,
    usefulness: str | None = None,
    method: Method | None = None,
    ties: Ties | None = None,
    prior_sd: float | Literal["auto"] | None = None,
    random: Names | None = None,
    balance: bool = False,
    base: float | None = None,
    scale: float | None = None,
    anchor: str | None = None,
    interval: Interval | None = None,
    confidence: float | None = None,
    replicates: int | None = None,
    seed: int | None = None,
    resample: Resample | None = None,
    anytime: bool = False,
    threads: int | None = None,
    config: Path | None = None,
) -> Fit:
    """Fits ratings to a path, a list of paths, or a pandas or polars frame.

    Keywords are named as the command's flags, with underscores: `blue=["model", "defense"]`,
    `red_wins="attacker_win"`, `drop_missing=True`, `prior_sd="auto"`, `audit_budget="2%"`.
    `where`, `pair` and `field` also take a list or a dict: `where={"errored": 0}`,
    `where=["suite!=slack"]`, `pair=("model_a", "model_b")`. So do `wide`, `only` and `recode`:
    `only={"protocol": ["audit", "defer"]}`, `recode={"outcome": {"success": "red"}}`. The
    interval keywords become the defaults of the fit's methods.

    `config` is a TOML file of settings, as for `--config`. It may name the data as `inputs`, and
    each method takes the table of its verb.
    """
    keywords = given(locals(), "data", "config")
    call = _call("fit", data, keywords)
    fitted = Fit._of(native_fit(native_input(data), keywords), call, library(data))
    if config is not None:
        fitted._settings = of_methods(config, _VERBS, _FOR_METHODS)
    return fitted


@checked()
def load(
    path: Path,
    *,
    base: float | None = None,
    scale: float | None = None,
    interval: Interval | None = None,
    confidence: float | None = None,
    replicates: int | None = None,
    seed: int | None = None,
    resample: Resample | None = None,
    anytime: bool = False,
    threads: int | None = None,
) -> Fit:
    """The fit in a file from `Fit.save` or `arenafit fit --save`. Its frames are pandas'.

    The intervals are the saved ones, but for what the keywords change. The file holds no `base`
    or `scale`, so give them again if they were not the usual ones.
    """
    keywords = given(locals(), "path")
    return Fit._of(native_load(path, keywords), _call("load", path, keywords), "pandas")
