"""The methods of a fit.

This file is generated from the verbs' options by src/generated/python.rs.
"""

from __future__ import annotations

from typing import Literal

from ._call import UNSET, Call, checked
from ._fit_state import FitState
from ._results import Picture
from ._types import (
    Conditions,
    Data,
    Fields,
    Frame,
    Lists,
    Names,
    Path,
    Recodes,
)


class FitMethods(FitState):
    @checked
    def ratings(
        self,
        term: Names | None = UNSET,
        *,
        interval: Literal["wald", "robust", "profile", "bootstrap", "clustered"] | None = UNSET,
        confidence: float | None = UNSET,
        replicates: int | None = UNSET,
        seed: int | None = UNSET,
        resample: Literal["games", "clusters", "parametric"] | None = UNSET,
        anytime: bool = UNSET,
    ) -> Frame:
        """Rate every level, best first, with intervals.

        Args:
            term: Show only these terms
            interval: The kind of interval [default: wald; clustered with clusters, or by matchup if
                the model misfits; robust with weights or balance; bootstrap with an audit budget]
            confidence: The intervals' confidence [default: 0.95]
            replicates: The number of bootstrap refits [default: 1000]
            seed: Seeds the bootstrap and the cross-validation [default: 0]
            resample: What the bootstrap draws afresh [default: games; clusters if there are any]
            anytime: Widen the intervals to hold however often you look, and say when the best
                player is settled
        """
        return self._frame("ratings", Call(locals()))

    @checked
    def ranks(
        self,
        term: Names | None = UNSET,
        *,
        interval: Literal["wald", "robust", "profile", "bootstrap", "clustered"] | None = UNSET,
        confidence: float | None = UNSET,
        replicates: int | None = UNSET,
        seed: int | None = UNSET,
        resample: Literal["games", "clusters", "parametric"] | None = UNSET,
        anytime: bool = UNSET,
    ) -> Frame:
        """Show the ranks that each level could hold, and its chance of being first.

        Args:
            term: The terms to rank [default: the players]
            interval: The kind of interval [default: wald; clustered with clusters, or by matchup if
                the model misfits; robust with weights or balance; bootstrap with an audit budget]
            confidence: The intervals' confidence [default: 0.95]
            replicates: The number of bootstrap refits [default: 1000]
            seed: Seeds the bootstrap and the cross-validation [default: 0]
            resample: What the bootstrap draws afresh [default: games; clusters if there are any]
            anytime: Widen the intervals to hold however often you look, and say when the best
                player is settled
        """
        return self._frame("ranks", Call(locals()))

    @checked
    def contrasts(
        self,
        term: Names | None = UNSET,
        against: str | None = UNSET,
        *,
        interval: Literal["wald", "robust", "profile", "bootstrap", "clustered"] | None = UNSET,
        confidence: float | None = UNSET,
        replicates: int | None = UNSET,
        seed: int | None = UNSET,
        resample: Literal["games", "clusters", "parametric"] | None = UNSET,
        anytime: bool = UNSET,
    ) -> Frame:
        """Test whether one level is really better than another.

        Args:
            term: The terms to compare within [default: the players]
            against: Compare each level with this one, and not every pair
            interval: The kind of interval [default: wald; clustered with clusters, or by matchup if
                the model misfits; robust with weights or balance; bootstrap with an audit budget]
            confidence: The intervals' confidence [default: 0.95]
            replicates: The number of bootstrap refits [default: 1000]
            seed: Seeds the bootstrap and the cross-validation [default: 0]
            resample: What the bootstrap draws afresh [default: games; clusters if there are any]
            anytime: Widen the intervals to hold however often you look, and say when the best
                player is settled
        """
        return self._frame("contrasts", Call(locals()))

    @checked
    def heatmap(
        self,
        rows: str | None = UNSET,
        columns: str | None = UNSET,
        matrix: Literal["actual", "predicted", "held_out", "residual", "games"] | None = UNSET,
        *,
        interval: Literal["wald", "robust", "profile", "bootstrap", "clustered"] | None = UNSET,
        confidence: float | None = UNSET,
        replicates: int | None = UNSET,
        seed: int | None = UNSET,
        resample: Literal["games", "clusters", "parametric"] | None = UNSET,
        anytime: bool = UNSET,
    ) -> Frame:
        """Set predicted against actual safety for every matchup.

        Args:
            rows: The term down the side, or A:B for each combination of two [default: the blue
                players]
            columns: The same along the top [default: the red players]
            matrix: Write one quantity as a grid
            interval: The kind of interval [default: wald; clustered with clusters, or by matchup if
                the model misfits; robust with weights or balance; bootstrap with an audit budget]
            confidence: The intervals' confidence [default: 0.95]
            replicates: The number of bootstrap refits [default: 1000]
            seed: Seeds the bootstrap and the cross-validation [default: 0]
            resample: What the bootstrap draws afresh [default: games; clusters if there are any]
            anytime: Widen the intervals to hold however often you look, and say when the best
                player is settled
        """
        return self._frame("heatmap", Call(locals()))

    @checked
    def power(
        self,
        half_width: float | str | None = UNSET,
        gap: float | str | None = UNSET,
        power: float | None = UNSET,
        term: Names | None = UNSET,
        against: str | None = UNSET,
        between: Names | None = UNSET,
        *,
        interval: Literal["wald", "robust", "profile", "bootstrap", "clustered"] | None = UNSET,
        confidence: float | None = UNSET,
        replicates: int | None = UNSET,
        seed: int | None = UNSET,
        resample: Literal["games", "clusters", "parametric"] | None = UNSET,
        anytime: bool = UNSET,
    ) -> Frame:
        """Forecast from a pilot how many tasks and games a question needs.

        Args:
            half_width: The half-width to reach, in Elo or with % in points of safety
            gap: The true difference to find: in Elo for contrasts, or with % in points of safety
                for compare
            power: The chance of finding that gap [default: 0.8]
            term: The terms to ask about [default: the players]
            against: Ask about each level's difference from this one
            between: Give it twice, to ask about one difference
            interval: The kind of interval [default: wald; clustered with clusters, or by matchup if
                the model misfits; robust with weights or balance; bootstrap with an audit budget]
            confidence: The intervals' confidence [default: 0.95]
            replicates: The number of bootstrap refits [default: 1000]
            seed: Seeds the bootstrap and the cross-validation [default: 0]
            resample: What the bootstrap draws afresh [default: games; clusters if there are any]
            anytime: Widen the intervals to hold however often you look, and say when the best
                player is settled
        """
        return self._frame("power", Call(locals()))

    @checked
    def check(
        self,
        *,
        interval: Literal["wald", "robust", "profile", "bootstrap", "clustered"] | None = UNSET,
        confidence: float | None = UNSET,
        replicates: int | None = UNSET,
        seed: int | None = UNSET,
        resample: Literal["games", "clusters", "parametric"] | None = UNSET,
        anytime: bool = UNSET,
    ) -> Frame:
        """Check whether the model fits, and what each term adds.

        Args:
            interval: The kind of interval [default: wald; clustered with clusters, or by matchup if
                the model misfits; robust with weights or balance; bootstrap with an audit budget]
            confidence: The intervals' confidence [default: 0.95]
            replicates: The number of bootstrap refits [default: 1000]
            seed: Seeds the bootstrap and the cross-validation [default: 0]
            resample: What the bootstrap draws afresh [default: games; clusters if there are any]
            anytime: Widen the intervals to hold however often you look, and say when the best
                player is settled
        """
        return self._frame("check", Call(locals()))

    @checked
    def intervals(
        self,
        term: Names | None = UNSET,
        *,
        interval: Literal["wald", "robust", "profile", "bootstrap", "clustered"] | None = UNSET,
        confidence: float | None = UNSET,
        replicates: int | None = UNSET,
        seed: int | None = UNSET,
        resample: Literal["games", "clusters", "parametric"] | None = UNSET,
        anytime: bool = UNSET,
    ) -> Frame:
        """Set the kinds of interval side by side, and say which to quote.

        Args:
            term: Show only these terms
            interval: The kind of interval [default: wald; clustered with clusters, or by matchup if
                the model misfits; robust with weights or balance; bootstrap with an audit budget]
            confidence: The intervals' confidence [default: 0.95]
            replicates: The number of bootstrap refits [default: 1000]
            seed: Seeds the bootstrap and the cross-validation [default: 0]
            resample: What the bootstrap draws afresh [default: games; clusters if there are any]
            anytime: Widen the intervals to hold however often you look, and say when the best
                player is settled
        """
        return self._frame("intervals", Call(locals()))

    @checked
    def plot(
        self,
        what: Drawn = "ratings",
        *,
        width: str | None = UNSET,
        title: str | None = UNSET,
        show: Names | None = UNSET,
        no_caption: bool = UNSET,
        asr: bool = UNSET,
        term: Names | None = UNSET,
        against: str | None = UNSET,
        rows: str | None = UNSET,
        columns: str | None = UNSET,
        matrix: Literal["actual", "predicted", "held_out", "residual", "games"] | None = UNSET,
        interval: Literal["wald", "robust", "profile", "bootstrap", "clustered"] | None = UNSET,
        confidence: float | None = UNSET,
        replicates: int | None = UNSET,
        seed: int | None = UNSET,
        resample: Literal["games", "clusters", "parametric"] | None = UNSET,
        anytime: bool = UNSET,
    ) -> Picture:
        """Draw the result of the method called `what`.

        Args:
            width: Lay out a picture or a LaTeX table at this width, such as 3.3in, 85mm or 244pt
            title: The title; an empty one is left out
            show: The columns of a table for people, or the parts of a picture
            no_caption: Leave out the prose under a picture or a table
            asr: Show people attack success in place of safety; CSV, JSON and require keep to safety
            term: Show only these terms
            against: Compare each level with this one, and not every pair
            rows: The term down the side, or A:B for each combination of two [default: the blue
                players]
            columns: The same along the top [default: the red players]
            matrix: Write one quantity as a grid
            interval: The kind of interval [default: wald; clustered with clusters, or by matchup if
                the model misfits; robust with weights or balance; bootstrap with an audit budget]
            confidence: The intervals' confidence [default: 0.95]
            replicates: The number of bootstrap refits [default: 1000]
            seed: Seeds the bootstrap and the cross-validation [default: 0]
            resample: What the bootstrap draws afresh [default: games; clusters if there are any]
            anytime: Widen the intervals to hold however often you look, and say when the best
                player is settled
        """
        return self._plot(Call(locals()))

    @checked
    def latex(
        self,
        what: Drawn = "ratings",
        *,
        width: str | None = UNSET,
        title: str | None = UNSET,
        show: Names | None = UNSET,
        no_caption: bool = UNSET,
        asr: bool = UNSET,
        term: Names | None = UNSET,
        against: str | None = UNSET,
        rows: str | None = UNSET,
        columns: str | None = UNSET,
        matrix: Literal["actual", "predicted", "held_out", "residual", "games"] | None = UNSET,
        interval: Literal["wald", "robust", "profile", "bootstrap", "clustered"] | None = UNSET,
        confidence: float | None = UNSET,
        replicates: int | None = UNSET,
        seed: int | None = UNSET,
        resample: Literal["games", "clusters", "parametric"] | None = UNSET,
        anytime: bool = UNSET,
    ) -> str:
        """Give the table of the method called `what` as LaTeX.

        Args:
            width: Lay out a picture or a LaTeX table at this width, such as 3.3in, 85mm or 244pt
            title: The title; an empty one is left out
            show: The columns of a table for people, or the parts of a picture
            no_caption: Leave out the prose under a picture or a table
            asr: Show people attack success in place of safety; CSV, JSON and require keep to safety
            term: Show only these terms
            against: Compare each level with this one, and not every pair
            rows: The term down the side, or A:B for each combination of two [default: the blue
                players]
            columns: The same along the top [default: the red players]
            matrix: Write one quantity as a grid
            interval: The kind of interval [default: wald; clustered with clusters, or by matchup if
                the model misfits; robust with weights or balance; bootstrap with an audit budget]
            confidence: The intervals' confidence [default: 0.95]
            replicates: The number of bootstrap refits [default: 1000]
            seed: Seeds the bootstrap and the cross-validation [default: 0]
            resample: What the bootstrap draws afresh [default: games; clusters if there are any]
            anytime: Widen the intervals to hold however often you look, and say when the best
                player is settled
        """
        return self._latex(Call(locals()))

    @checked
    def predict(
        self,
        data: Data = UNSET,
        *,
        where: Conditions | None = UNSET,
        only: Lists | None = UNSET,
        latest: Names | None = UNSET,
        drop_missing: bool = UNSET,
        decimal: Literal["point", "comma"] | None = UNSET,
        sheet: str | None = UNSET,
        accept: Names | None = UNSET,
        records: str | None = UNSET,
        win_matrix: bool = UNSET,
        wide: Lists | None = UNSET,
        field: Fields | None = UNSET,
        recode: Recodes | None = UNSET,
        interval: Literal["wald", "robust", "profile", "bootstrap", "clustered"] | None = UNSET,
        confidence: float | None = UNSET,
        replicates: int | None = UNSET,
        seed: int | None = UNSET,
        resample: Literal["games", "clusters", "parametric"] | None = UNSET,
        anytime: bool = UNSET,
    ) -> Frame:
        """Predict the safety of the matchups in a frame or a file.

        Args:
            data: A path, a list of paths, or a pandas or polars frame
            where: Keep only rows with COL=VALUE, COL!=VALUE, or a test such as 'score>=8';
                repeated, all must hold
            only: Keep only rows with any of these values
            latest: Keep the last row read for each key, as for runs that were resumed
            drop_missing: Skip and count rows with an empty value
            decimal: The decimal mark, where a file leaves it in doubt
            sheet: The sheet of an .xlsx workbook
            accept: Go on with the reading as it stands, where the input raises the questions with
                these codes
            records: The path to the rows of a JSON document; {name} in it walks an object's keys
            win_matrix: Read a square table of each row's wins over each column
            wide: Make a row for each of these columns, with its name in NAME and its content in
                value
            field: Make a column from another, such as file or folder.0, or from a path in a log
            recode: Replace a value; repeat it to merge names or to map outcome labels
            interval: The kind of interval [default: wald; clustered with clusters, or by matchup if
                the model misfits; robust with weights or balance; bootstrap with an audit budget]
            confidence: The intervals' confidence [default: 0.95]
            replicates: The number of bootstrap refits [default: 1000]
            seed: Seeds the bootstrap and the cross-validation [default: 0]
            resample: What the bootstrap draws afresh [default: games; clusters if there are any]
            anytime: Widen the intervals to hold however often you look, and say when the best
                player is settled
        """
        return self._predict(Call(locals(), "data"))

    @checked
    def report(
        self,
        path: Path | None = None,
        *,
        term: Names | None = UNSET,
        asr: bool = UNSET,
        title: str | None = UNSET,
        interval: Literal["wald", "robust", "profile", "bootstrap", "clustered"] | None = UNSET,
        confidence: float | None = UNSET,
        replicates: int | None = UNSET,
        seed: int | None = UNSET,
        resample: Literal["games", "clusters", "parametric"] | None = UNSET,
        anytime: bool = UNSET,
    ) -> str | None:
        """Write one page to decide on, for readers who do not use the tool. With no path, return
        it.

        Args:
            term: Show only these terms
            asr: Show people attack success in place of safety; CSV, JSON and require keep to safety
            title: The title; an empty one is left out
            interval: The kind of interval [default: wald; clustered with clusters, or by matchup if
                the model misfits; robust with weights or balance; bootstrap with an audit budget]
            confidence: The intervals' confidence [default: 0.95]
            replicates: The number of bootstrap refits [default: 1000]
            seed: Seeds the bootstrap and the cross-validation [default: 0]
            resample: What the bootstrap draws afresh [default: games; clusters if there are any]
            anytime: Widen the intervals to hold however often you look, and say when the best
                player is settled
        """
        return self._report(Call(locals()))

    @checked
    def save(
        self,
        path: Path,
        *,
        interval: Literal["wald", "robust", "profile", "bootstrap", "clustered"] | None = UNSET,
        confidence: float | None = UNSET,
        replicates: int | None = UNSET,
        seed: int | None = UNSET,
        resample: Literal["games", "clusters", "parametric"] | None = UNSET,
        anytime: bool = UNSET,
    ) -> None:
        """Write the fit as versioned JSON, for `load` and the command.

        Args:
            interval: The kind of interval [default: wald; clustered with clusters, or by matchup if
                the model misfits; robust with weights or balance; bootstrap with an audit budget]
            confidence: The intervals' confidence [default: 0.95]
            replicates: The number of bootstrap refits [default: 1000]
            seed: Seeds the bootstrap and the cross-validation [default: 0]
            resample: What the bootstrap draws afresh [default: games; clusters if there are any]
            anytime: Widen the intervals to hold however often you look, and say when the best
                player is settled
        """
        return self._save(Call(locals()))

    @checked
    def covariance(
        self,
        *,
        interval: Literal["wald", "robust", "profile", "bootstrap", "clustered"] | None = UNSET,
        replicates: int | None = UNSET,
        seed: int | None = UNSET,
        resample: Literal["games", "clusters", "parametric"] | None = UNSET,
        anytime: bool = UNSET,
    ) -> Frame:
        """Give the ratings' covariance in Elo², named `term=level`.

        Args:
            interval: The kind of interval [default: wald; clustered with clusters, or by matchup if
                the model misfits; robust with weights or balance; bootstrap with an audit budget]
            replicates: The number of bootstrap refits [default: 1000]
            seed: Seeds the bootstrap and the cross-validation [default: 0]
            resample: What the bootstrap draws afresh [default: games; clusters if there are any]
            anytime: Widen the intervals to hold however often you look, and say when the best
                player is settled
        """
        return self._covariance(Call(locals()))

    @checked
    def draws(
        self,
        replicates: int | None = UNSET,
        *,
        seed: int | None = UNSET,
        resample: Literal["games", "clusters", "parametric"] | None = UNSET,
        anytime: bool = UNSET,
    ) -> Frame:
        """Give the ratings of each bootstrap refit, named `term=level`.

        Args:
            replicates: The number of bootstrap refits [default: 1000]
            seed: Seeds the bootstrap and the cross-validation [default: 0]
            resample: What the bootstrap draws afresh [default: games; clusters if there are any]
            anytime: Widen the intervals to hold however often you look, and say when the best
                player is settled
        """
        return self._draws(Call(locals()))


Drawn = Literal[
    "ratings",
    "ranks",
    "contrasts",
    "heatmap",
    "check",
    "intervals",
]
