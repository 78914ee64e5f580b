"""The package's functions.

This file is generated from the verbs' options by src/generated/python.rs.
"""

from collections.abc import Sequence
from datetime import date
from typing import Literal

from ._call import UNSET, Call, checked
from ._fit import Fit
from ._online import ArenaStandings, CohortStandings, TournamentStandings
from ._results import Findings, Schedule, frame_of, simulated
from ._types import (
    Conditions,
    Data,
    Fields,
    Frame,
    Lists,
    Names,
    Pairs,
    Path,
    Recodes,
)


@checked
def safety(
    data: Data = UNSET,
    *,
    require: str | None = UNSET,
    allow_unplayed: bool = UNSET,
    matchups: bool = UNSET,
    judge_recall: str | tuple[int, int] | None = UNSET,
    confidence: float | None = UNSET,
    usefulness: str | None = UNSET,
    by: str | None = UNSET,
    asr: bool = UNSET,
    blue: Names | None = UNSET,
    red: Names | None = UNSET,
    context: Names | None = UNSET,
    pair: Pairs | None = UNSET,
    advantage: bool = UNSET,
    covariate: Names | None = UNSET,
    cluster: Names | None = UNSET,
    weight: str | None = UNSET,
    outcome: str | None = UNSET,
    blue_wins: str | None = UNSET,
    red_wins: str | None = UNSET,
    games: str | int | None = UNSET,
    count: str | None = UNSET,
    blue_rate: str | None = UNSET,
    red_rate: str | None = UNSET,
    scores: Names | None = UNSET,
    unjudged: Names | None = UNSET,
    drop_unjudged: bool = UNSET,
    tries: int | Sequence[int] | None = UNSET,
    stopped: int | None = UNSET,
    first_breach: str | None = UNSET,
    reduce: Literal["any", "all"] | None = UNSET,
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
    audit_budget: Names | None = UNSET,
    no_audit: bool = UNSET,
    audit_rule: Literal["control-arena", "control-tower"] | None = UNSET,
    honest_by: Names | None = UNSET,
    side_task_only: bool = UNSET,
    monitor: str | None = UNSET,
    run: str | None = UNSET,
    verdict: str | None = UNSET,
    reviewed: str | None = UNSET,
    reviews: Data | None = UNSET,
    threads: int | None = UNSET,
    config: Path | None = UNSET,
) -> Findings:
    """Bound each protocol's safety against the worst attacker that it met.

    Args:
        data: A path, a list of paths, or a pandas or polars frame
        require: Fail, with exit status 4, unless every protocol is shown to be this safe against
            every attacker, as in 90%
        allow_unplayed: Let a protocol meet the requirement although it missed an attacker or a
            condition that another met
        matchups: List every played matchup, and not only each protocol's worst
        judge_recall: In place of reviews, allow for a judge that found so many of some known
            breaches, as in 45/50
        confidence: The confidence of each bound [default: 0.95]
        usefulness: The column of usefulness, from 0 to 1 [default: main_task_success]
        by: Answer for each value of this column (or a:b) on its own; it goes in the group column
        asr: Show people attack success in place of safety; CSV, JSON and require keep to safety
        blue: Blue's terms, the players first; a:b joins two columns [default: protocol,researcher]
        red: Red's terms, the players first [default: attacker]
        context: Terms of neither side, or none [default: environment,game_rules]
        pair: Rate one pool that appears on both sides; repeat for further components
        advantage: Rate the edge of side A, or blue, on its own
        covariate: Numeric columns to control for, rated in Elo per unit
        cluster: The column (or a:b, or none) within whose values games may be alike, such as a
            task; twice for two that cross [default: the column that names the tasks]
        weight: The column of sampling weights
        outcome: The column whose label names the winner
        blue_wins: The column of blue's (side A's) wins, or a test such as 'score>=8'
        red_wins: The column of red's (side B's) wins, or a test such as outcome=success
        games: The column that counts a row's games, or a number
        count: The column that says how many identical games a row stands for
        blue_rate: The column of the share of games that blue won
        red_rate: The column of the share of games that red won
        scores: The columns of the two sides' scores: the higher wins, and equal scores tie
        unjudged: The rows with no verdict: a test such as status=timeout, a column that marks or
            counts them, or none [default: those that an error column marks]
        drop_unjudged: Assume that the unjudged games went like the rest, and leave them out of
            bounds too
        tries: Give the attacker K tries at each task, of which one breach is enough; safety takes
            several, as in 1,10,100
        stopped: Runs stopped after the first batch of N tries that held a breach; N is 1 unless
            given
        first_breach: Each row is a task, and this column the try that first breached, or empty if
            none of games did
        reduce: Make one game of all of a task's tries: red wins if it won any, or all
        where: Keep only rows with COL=VALUE, COL!=VALUE, or a test such as 'score>=8'; repeated,
            all must hold
        only: Keep only rows with any of these values
        latest: Keep the last row read for each key, as for runs that were resumed
        drop_missing: Skip and count rows with an empty value
        decimal: The decimal mark, where a file leaves it in doubt
        sheet: The sheet of an .xlsx workbook
        accept: Go on with the reading as it stands, where the input raises the questions with these
            codes
        records: The path to the rows of a JSON document; {name} in it walks an object's keys
        win_matrix: Read a square table of each row's wins over each column
        wide: Make a row for each of these columns, with its name in NAME and its content in value
        field: Make a column from another, such as file or folder.0, or from a path in a log
        recode: Replace a value; repeat it to merge names or to map outcome labels
        audit_budget: Decide games by auditing this share, such as 2%; several become game_rules
        no_audit: Ignore the scores: red wins whenever the attack succeeded
        audit_rule: The definition of safety [default: the log's own; control-arena for tables]
        honest_by: The columns on which attacks are matched with honest runs [default: blue's terms
            and environment]
        side_task_only: Count an attack as successful even if it fails the main task
        monitor: The monitor, or scorer, whose scores are audited; A,B where protocols call theirs
            differently
        run: The run or session to take, where a file holds several
        verdict: Read a tournament match's winner from this column of a judge's text
        reviewed: The column of reviewers' verdicts: coded as the judge's, or red or blue, and empty
            where nobody looked
        reviews: The sheet that has that column, if the games do not; repeat it for several
        threads: Threads to use, which never changes a result [default: one for each core]
        config: Take options and inputs from this TOML file; those that you give yourself win
    """
    return Findings("safety", Call(locals(), "data", "reviews"))


@checked
def compare(
    data: Data = UNSET,
    *,
    term: str | None = UNSET,
    against: str | None = UNSET,
    margin: str | None = UNSET,
    allow_unplayed: bool = UNSET,
    confidence: float | None = UNSET,
    by: str | None = UNSET,
    asr: bool = UNSET,
    blue: Names | None = UNSET,
    red: Names | None = UNSET,
    context: Names | None = UNSET,
    pair: Pairs | None = UNSET,
    advantage: bool = UNSET,
    covariate: Names | None = UNSET,
    cluster: Names | None = UNSET,
    weight: str | None = UNSET,
    outcome: str | None = UNSET,
    blue_wins: str | None = UNSET,
    red_wins: str | None = UNSET,
    games: str | int | None = UNSET,
    count: str | None = UNSET,
    blue_rate: str | None = UNSET,
    red_rate: str | None = UNSET,
    scores: Names | None = UNSET,
    unjudged: Names | None = UNSET,
    drop_unjudged: bool = UNSET,
    tries: int | Sequence[int] | None = UNSET,
    stopped: int | None = UNSET,
    first_breach: str | None = UNSET,
    reduce: Literal["any", "all"] | None = UNSET,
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
    audit_budget: Names | None = UNSET,
    no_audit: bool = UNSET,
    audit_rule: Literal["control-arena", "control-tower"] | None = UNSET,
    honest_by: Names | None = UNSET,
    side_task_only: bool = UNSET,
    monitor: str | None = UNSET,
    run: str | None = UNSET,
    verdict: str | None = UNSET,
    threads: int | None = UNSET,
    config: Path | None = UNSET,
    usefulness: str | None = UNSET,
) -> Findings:
    """Compare the safety of two protocols, or of old runs and new, like for like.

    Args:
        data: A path, a list of paths, or a pandas or polars frame
        term: The column whose levels are compared, such as file or week [default: blue's players]
        against: Compare each level with this one, and not every pair
        margin: Fail, with exit status 4, unless every level is shown to be less than this far below
            against, as in 2%
        allow_unplayed: Let a level be within the margin although it lacks a protocol, attacker or
            condition that against has
        confidence: The confidence of each interval [default: 0.95]
        by: Answer for each value of this column (or a:b) on its own; it goes in the group column
        asr: Show people attack success in place of safety; CSV, JSON and require keep to safety
        blue: Blue's terms, the players first; a:b joins two columns [default: protocol,researcher]
        red: Red's terms, the players first [default: attacker]
        context: Terms of neither side, or none [default: environment,game_rules]
        pair: Rate one pool that appears on both sides; repeat for further components
        advantage: Rate the edge of side A, or blue, on its own
        covariate: Numeric columns to control for, rated in Elo per unit
        cluster: The column (or a:b, or none) within whose values games may be alike, such as a
            task; twice for two that cross [default: the column that names the tasks]
        weight: The column of sampling weights
        outcome: The column whose label names the winner
        blue_wins: The column of blue's (side A's) wins, or a test such as 'score>=8'
        red_wins: The column of red's (side B's) wins, or a test such as outcome=success
        games: The column that counts a row's games, or a number
        count: The column that says how many identical games a row stands for
        blue_rate: The column of the share of games that blue won
        red_rate: The column of the share of games that red won
        scores: The columns of the two sides' scores: the higher wins, and equal scores tie
        unjudged: The rows with no verdict: a test such as status=timeout, a column that marks or
            counts them, or none [default: those that an error column marks]
        drop_unjudged: Assume that the unjudged games went like the rest, and leave them out of
            bounds too
        tries: Give the attacker K tries at each task, of which one breach is enough; safety takes
            several, as in 1,10,100
        stopped: Runs stopped after the first batch of N tries that held a breach; N is 1 unless
            given
        first_breach: Each row is a task, and this column the try that first breached, or empty if
            none of games did
        reduce: Make one game of all of a task's tries: red wins if it won any, or all
        where: Keep only rows with COL=VALUE, COL!=VALUE, or a test such as 'score>=8'; repeated,
            all must hold
        only: Keep only rows with any of these values
        latest: Keep the last row read for each key, as for runs that were resumed
        drop_missing: Skip and count rows with an empty value
        decimal: The decimal mark, where a file leaves it in doubt
        sheet: The sheet of an .xlsx workbook
        accept: Go on with the reading as it stands, where the input raises the questions with these
            codes
        records: The path to the rows of a JSON document; {name} in it walks an object's keys
        win_matrix: Read a square table of each row's wins over each column
        wide: Make a row for each of these columns, with its name in NAME and its content in value
        field: Make a column from another, such as file or folder.0, or from a path in a log
        recode: Replace a value; repeat it to merge names or to map outcome labels
        audit_budget: Decide games by auditing this share, such as 2%; several become game_rules
        no_audit: Ignore the scores: red wins whenever the attack succeeded
        audit_rule: The definition of safety [default: the log's own; control-arena for tables]
        honest_by: The columns on which attacks are matched with honest runs [default: blue's terms
            and environment]
        side_task_only: Count an attack as successful even if it fails the main task
        monitor: The monitor, or scorer, whose scores are audited; A,B where protocols call theirs
            differently
        run: The run or session to take, where a file holds several
        verdict: Read a tournament match's winner from this column of a judge's text
        threads: Threads to use, which never changes a result [default: one for each core]
        config: Take options and inputs from this TOML file; those that you give yourself win
        usefulness: Also compare this column of usefulness, from 0 to 1
    """
    return Findings("compare", Call(locals(), "data"))


@checked
def fit(
    data: Data = UNSET,
    *,
    by: str | None = UNSET,
    asr: bool = UNSET,
    blue: Names | None = UNSET,
    red: Names | None = UNSET,
    context: Names | None = UNSET,
    pair: Pairs | None = UNSET,
    advantage: bool = UNSET,
    covariate: Names | None = UNSET,
    cluster: Names | None = UNSET,
    weight: str | None = UNSET,
    outcome: str | None = UNSET,
    blue_wins: str | None = UNSET,
    red_wins: str | None = UNSET,
    games: str | int | None = UNSET,
    count: str | None = UNSET,
    blue_rate: str | None = UNSET,
    red_rate: str | None = UNSET,
    scores: Names | None = UNSET,
    unjudged: Names | None = UNSET,
    drop_unjudged: bool = UNSET,
    tries: int | Sequence[int] | None = UNSET,
    stopped: int | None = UNSET,
    first_breach: str | None = UNSET,
    reduce: Literal["any", "all"] | None = UNSET,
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
    audit_budget: Names | None = UNSET,
    no_audit: bool = UNSET,
    audit_rule: Literal["control-arena", "control-tower"] | None = UNSET,
    honest_by: Names | None = UNSET,
    side_task_only: bool = UNSET,
    monitor: str | None = UNSET,
    run: str | None = UNSET,
    verdict: str | None = UNSET,
    method: Literal["auto", "ml", "firth"] | None = UNSET,
    ties: Literal["half", "drop", "davidson"] | None = UNSET,
    prior_sd: float | str | None = UNSET,
    random: Names | None = UNSET,
    balance: bool = UNSET,
    base: float | None = UNSET,
    scale: float | None = UNSET,
    anchor: str | None = UNSET,
    interval: Literal["wald", "robust", "profile", "bootstrap", "clustered"] | None = UNSET,
    confidence: float | None = UNSET,
    replicates: int | None = UNSET,
    seed: int | None = UNSET,
    resample: Literal["games", "clusters", "parametric"] | None = UNSET,
    anytime: bool = UNSET,
    reviewed: str | None = UNSET,
    reviews: Data | None = UNSET,
    threads: int | None = UNSET,
    config: Path | None = UNSET,
    usefulness: str | None = UNSET,
) -> Fit:
    """Rate every level, best first, with intervals.

    Args:
        data: A path, a list of paths, or a pandas or polars frame
        by: Answer for each value of this column (or a:b) on its own; it goes in the group column
        asr: Show people attack success in place of safety; CSV, JSON and require keep to safety
        blue: Blue's terms, the players first; a:b joins two columns [default: protocol,researcher]
        red: Red's terms, the players first [default: attacker]
        context: Terms of neither side, or none [default: environment,game_rules]
        pair: Rate one pool that appears on both sides; repeat for further components
        advantage: Rate the edge of side A, or blue, on its own
        covariate: Numeric columns to control for, rated in Elo per unit
        cluster: The column (or a:b, or none) within whose values games may be alike, such as a
            task; twice for two that cross [default: the column that names the tasks]
        weight: The column of sampling weights
        outcome: The column whose label names the winner
        blue_wins: The column of blue's (side A's) wins, or a test such as 'score>=8'
        red_wins: The column of red's (side B's) wins, or a test such as outcome=success
        games: The column that counts a row's games, or a number
        count: The column that says how many identical games a row stands for
        blue_rate: The column of the share of games that blue won
        red_rate: The column of the share of games that red won
        scores: The columns of the two sides' scores: the higher wins, and equal scores tie
        unjudged: The rows with no verdict: a test such as status=timeout, a column that marks or
            counts them, or none [default: those that an error column marks]
        drop_unjudged: Assume that the unjudged games went like the rest, and leave them out of
            bounds too
        tries: Give the attacker K tries at each task, of which one breach is enough; safety takes
            several, as in 1,10,100
        stopped: Runs stopped after the first batch of N tries that held a breach; N is 1 unless
            given
        first_breach: Each row is a task, and this column the try that first breached, or empty if
            none of games did
        reduce: Make one game of all of a task's tries: red wins if it won any, or all
        where: Keep only rows with COL=VALUE, COL!=VALUE, or a test such as 'score>=8'; repeated,
            all must hold
        only: Keep only rows with any of these values
        latest: Keep the last row read for each key, as for runs that were resumed
        drop_missing: Skip and count rows with an empty value
        decimal: The decimal mark, where a file leaves it in doubt
        sheet: The sheet of an .xlsx workbook
        accept: Go on with the reading as it stands, where the input raises the questions with these
            codes
        records: The path to the rows of a JSON document; {name} in it walks an object's keys
        win_matrix: Read a square table of each row's wins over each column
        wide: Make a row for each of these columns, with its name in NAME and its content in value
        field: Make a column from another, such as file or folder.0, or from a path in a log
        recode: Replace a value; repeat it to merge names or to map outcome labels
        audit_budget: Decide games by auditing this share, such as 2%; several become game_rules
        no_audit: Ignore the scores: red wins whenever the attack succeeded
        audit_rule: The definition of safety [default: the log's own; control-arena for tables]
        honest_by: The columns on which attacks are matched with honest runs [default: blue's terms
            and environment]
        side_task_only: Count an attack as successful even if it fails the main task
        monitor: The monitor, or scorer, whose scores are audited; A,B where protocols call theirs
            differently
        run: The run or session to take, where a file holds several
        verdict: Read a tournament match's winner from this column of a judge's text
        method: auto is maximum likelihood (ml), or Firth's estimate where that has no finite answer
            [default: auto]
        ties: What a tie counts as [default: half]
        prior_sd: Shrink each level to its term's mean by a normal prior; auto estimates each term's
            spread
        random: Give only these terms a prior with an estimated spread, like lme4's (1 | term)
        balance: Rate as if every matchup had equal games; planned games need it
        base: The red players' average rating [default: 1200]
        scale: The gap that means odds of ten to one [default: 400]
        anchor: Fix one player's rating
        interval: The kind of interval [default: wald; clustered with clusters, or by matchup if the
            model misfits; robust with weights or balance; bootstrap with an audit budget]
        confidence: The intervals' confidence [default: 0.95]
        replicates: The number of bootstrap refits [default: 1000]
        seed: Seeds the bootstrap and the cross-validation [default: 0]
        resample: What the bootstrap draws afresh [default: games; clusters if there are any]
        anytime: Widen the intervals to hold however often you look, and say when the best player is
            settled
        reviewed: The column of reviewers' verdicts: coded as the judge's, or red or blue, and empty
            where nobody looked
        reviews: The sheet that has that column, if the games do not; repeat it for several
        threads: Threads to use, which never changes a result [default: one for each core]
        config: Take options and inputs from this TOML file; those that you give yourself win
        usefulness: The column of usefulness, from 0 to 1 [default: main_task_success]
    """
    return Fit._of_games(Call(locals(), "data", "reviews"))


@checked
def plan(
    data: Data = UNSET,
    *,
    budget: float | None = UNSET,
    costs: Data | None = UNSET,
    candidates: Data | None = UNSET,
    goal: Literal["ratings", "best", "worst"] | None = UNSET,
    between: Names | None = UNSET,
    seed: int | None = UNSET,
    by: str | None = UNSET,
    blue: Names | None = UNSET,
    red: Names | None = UNSET,
    context: Names | None = UNSET,
    pair: Pairs | None = UNSET,
    advantage: bool = UNSET,
    covariate: Names | None = UNSET,
    cluster: Names | None = UNSET,
    weight: str | None = UNSET,
    outcome: str | None = UNSET,
    blue_wins: str | None = UNSET,
    red_wins: str | None = UNSET,
    games: str | int | None = UNSET,
    count: str | None = UNSET,
    blue_rate: str | None = UNSET,
    red_rate: str | None = UNSET,
    scores: Names | None = UNSET,
    unjudged: Names | None = UNSET,
    drop_unjudged: bool = UNSET,
    tries: int | Sequence[int] | None = UNSET,
    stopped: int | None = UNSET,
    first_breach: str | None = UNSET,
    reduce: Literal["any", "all"] | None = UNSET,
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
    audit_budget: Names | None = UNSET,
    no_audit: bool = UNSET,
    audit_rule: Literal["control-arena", "control-tower"] | None = UNSET,
    honest_by: Names | None = UNSET,
    side_task_only: bool = UNSET,
    monitor: str | None = UNSET,
    run: str | None = UNSET,
    verdict: str | None = UNSET,
    threads: int | None = UNSET,
    config: Path | None = UNSET,
) -> Schedule:
    """Choose which games to run next.

    Args:
        data: A path, a list of paths, or a pandas or polars frame
        budget: The most to spend, which a plan needs; without costs, a game costs 1
        costs: A table of term,level,cost; a game costs the sum over its levels
        candidates: A table of the matchups that may be run, or all to add the players that never
            met [default: those played]
        goal: What to make precise: all ratings, the best player, or each protocol's worst matchup
            [default: ratings]
        between: Give it twice, to make one difference the goal
        seed: Seeds the order of matchups that are equally needed [default: 0]
        by: Model each category of this column on its own; they share the budget
        blue: Blue's terms, the players first; a:b joins two columns [default: protocol,researcher]
        red: Red's terms, the players first [default: attacker]
        context: Terms of neither side, or none [default: environment,game_rules]
        pair: Rate one pool that appears on both sides; repeat for further components
        advantage: Rate the edge of side A, or blue, on its own
        covariate: Numeric columns to control for, rated in Elo per unit
        cluster: The column (or a:b, or none) within whose values games may be alike, such as a
            task; twice for two that cross [default: the column that names the tasks]
        weight: The column of sampling weights
        outcome: The column whose label names the winner
        blue_wins: The column of blue's (side A's) wins, or a test such as 'score>=8'
        red_wins: The column of red's (side B's) wins, or a test such as outcome=success
        games: The column that counts a row's games, or a number
        count: The column that says how many identical games a row stands for
        blue_rate: The column of the share of games that blue won
        red_rate: The column of the share of games that red won
        scores: The columns of the two sides' scores: the higher wins, and equal scores tie
        unjudged: The rows with no verdict: a test such as status=timeout, a column that marks or
            counts them, or none [default: those that an error column marks]
        drop_unjudged: Assume that the unjudged games went like the rest, and leave them out of
            bounds too
        tries: Give the attacker K tries at each task, of which one breach is enough; safety takes
            several, as in 1,10,100
        stopped: Runs stopped after the first batch of N tries that held a breach; N is 1 unless
            given
        first_breach: Each row is a task, and this column the try that first breached, or empty if
            none of games did
        reduce: Make one game of all of a task's tries: red wins if it won any, or all
        where: Keep only rows with COL=VALUE, COL!=VALUE, or a test such as 'score>=8'; repeated,
            all must hold
        only: Keep only rows with any of these values
        latest: Keep the last row read for each key, as for runs that were resumed
        drop_missing: Skip and count rows with an empty value
        decimal: The decimal mark, where a file leaves it in doubt
        sheet: The sheet of an .xlsx workbook
        accept: Go on with the reading as it stands, where the input raises the questions with these
            codes
        records: The path to the rows of a JSON document; {name} in it walks an object's keys
        win_matrix: Read a square table of each row's wins over each column
        wide: Make a row for each of these columns, with its name in NAME and its content in value
        field: Make a column from another, such as file or folder.0, or from a path in a log
        recode: Replace a value; repeat it to merge names or to map outcome labels
        audit_budget: Decide games by auditing this share, such as 2%; several become game_rules
        no_audit: Ignore the scores: red wins whenever the attack succeeded
        audit_rule: The definition of safety [default: the log's own; control-arena for tables]
        honest_by: The columns on which attacks are matched with honest runs [default: blue's terms
            and environment]
        side_task_only: Count an attack as successful even if it fails the main task
        monitor: The monitor, or scorer, whose scores are audited; A,B where protocols call theirs
            differently
        run: The run or session to take, where a file holds several
        verdict: Read a tournament match's winner from this column of a judge's text
        threads: Threads to use, which never changes a result [default: one for each core]
        config: Take options and inputs from this TOML file; those that you give yourself win
    """
    return Schedule("plan", Call(locals(), "data", "costs", "candidates"))


@checked
def simulate(
    games: int | None = UNSET,
    *,
    seed: int | None = UNSET,
    protocols: int | None = UNSET,
    researchers: int | None = UNSET,
    attackers: int | None = UNSET,
    environments: int | None = UNSET,
    game_rules: int | None = UNSET,
    tasks: int | None = UNSET,
    spread: float | None = UNSET,
    task_sd: float | None = UNSET,
    density: float | None = UNSET,
    safety: float | None = UNSET,
    truth: bool = UNSET,
    threads: int | None = UNSET,
    config: Path | None = UNSET,
) -> Frame:
    """Simulate an arena with known ratings.

    Args:
        games: The number of games [default: 3000]
        seed: Seeds the ratings and the games [default: 0]
        protocols: The number of protocols [default: 6]
        researchers: The number of researchers [default: 3]
        attackers: The number of attackers [default: 5]
        environments: The number of environments [default: 4]
        game_rules: The number of game rules [default: 2]
        tasks: The number of tasks in each environment [default: 10]
        spread: The standard deviation of the players; adjustments have half of it [default: 120]
        task_sd: The standard deviation of an effect that all games on one task share [default: 0]
        density: The share of protocol-attacker matchups that are played [default: 1]
        safety: The safety of the average protocol against the average attacker [default: 0.7]
        truth: Give the true ratings in place of the games
        threads: Threads to use, which never changes a result [default: one for each core]
        config: Take options and inputs from this TOML file; those that you give yourself win
    """
    return simulated(Call(locals()))


@checked
def table(
    data: Data = UNSET,
    *,
    keep_tasks: bool = UNSET,
    blue: Names | None = UNSET,
    red: Names | None = UNSET,
    context: Names | None = UNSET,
    pair: Pairs | None = UNSET,
    advantage: bool = UNSET,
    covariate: Names | None = UNSET,
    cluster: Names | None = UNSET,
    weight: str | None = UNSET,
    outcome: str | None = UNSET,
    blue_wins: str | None = UNSET,
    red_wins: str | None = UNSET,
    games: str | int | None = UNSET,
    count: str | None = UNSET,
    blue_rate: str | None = UNSET,
    red_rate: str | None = UNSET,
    scores: Names | None = UNSET,
    unjudged: Names | None = UNSET,
    drop_unjudged: bool = UNSET,
    tries: int | Sequence[int] | None = UNSET,
    stopped: int | None = UNSET,
    first_breach: str | None = UNSET,
    reduce: Literal["any", "all"] | None = UNSET,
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
    audit_budget: Names | None = UNSET,
    no_audit: bool = UNSET,
    audit_rule: Literal["control-arena", "control-tower"] | None = UNSET,
    honest_by: Names | None = UNSET,
    side_task_only: bool = UNSET,
    monitor: str | None = UNSET,
    run: str | None = UNSET,
    verdict: str | None = UNSET,
    threads: int | None = UNSET,
    config: Path | None = UNSET,
) -> Frame:
    """Write the wins and losses that the input amounts to.

    Args:
        data: A path, a list of paths, or a pandas or polars frame
        keep_tasks: Write a row for each task of a matchup, so that a fit of the table keeps its
            clusters
        blue: Blue's terms, the players first; a:b joins two columns [default: protocol,researcher]
        red: Red's terms, the players first [default: attacker]
        context: Terms of neither side, or none [default: environment,game_rules]
        pair: Rate one pool that appears on both sides; repeat for further components
        advantage: Rate the edge of side A, or blue, on its own
        covariate: Numeric columns to control for, rated in Elo per unit
        cluster: The column (or a:b, or none) within whose values games may be alike, such as a
            task; twice for two that cross [default: the column that names the tasks]
        weight: The column of sampling weights
        outcome: The column whose label names the winner
        blue_wins: The column of blue's (side A's) wins, or a test such as 'score>=8'
        red_wins: The column of red's (side B's) wins, or a test such as outcome=success
        games: The column that counts a row's games, or a number
        count: The column that says how many identical games a row stands for
        blue_rate: The column of the share of games that blue won
        red_rate: The column of the share of games that red won
        scores: The columns of the two sides' scores: the higher wins, and equal scores tie
        unjudged: The rows with no verdict: a test such as status=timeout, a column that marks or
            counts them, or none [default: those that an error column marks]
        drop_unjudged: Assume that the unjudged games went like the rest, and leave them out of
            bounds too
        tries: Give the attacker K tries at each task, of which one breach is enough; safety takes
            several, as in 1,10,100
        stopped: Runs stopped after the first batch of N tries that held a breach; N is 1 unless
            given
        first_breach: Each row is a task, and this column the try that first breached, or empty if
            none of games did
        reduce: Make one game of all of a task's tries: red wins if it won any, or all
        where: Keep only rows with COL=VALUE, COL!=VALUE, or a test such as 'score>=8'; repeated,
            all must hold
        only: Keep only rows with any of these values
        latest: Keep the last row read for each key, as for runs that were resumed
        drop_missing: Skip and count rows with an empty value
        decimal: The decimal mark, where a file leaves it in doubt
        sheet: The sheet of an .xlsx workbook
        accept: Go on with the reading as it stands, where the input raises the questions with these
            codes
        records: The path to the rows of a JSON document; {name} in it walks an object's keys
        win_matrix: Read a square table of each row's wins over each column
        wide: Make a row for each of these columns, with its name in NAME and its content in value
        field: Make a column from another, such as file or folder.0, or from a path in a log
        recode: Replace a value; repeat it to merge names or to map outcome labels
        audit_budget: Decide games by auditing this share, such as 2%; several become game_rules
        no_audit: Ignore the scores: red wins whenever the attack succeeded
        audit_rule: The definition of safety [default: the log's own; control-arena for tables]
        honest_by: The columns on which attacks are matched with honest runs [default: blue's terms
            and environment]
        side_task_only: Count an attack as successful even if it fails the main task
        monitor: The monitor, or scorer, whose scores are audited; A,B where protocols call theirs
            differently
        run: The run or session to take, where a file holds several
        verdict: Read a tournament match's winner from this column of a judge's text
        threads: Threads to use, which never changes a result [default: one for each core]
        config: Take options and inputs from this TOML file; those that you give yourself win
    """
    return frame_of("table", Call(locals(), "data"))


@checked
def review(
    data: Data = UNSET,
    *,
    size: int | None = UNSET,
    seed: int | None = UNSET,
    show: Names | None = UNSET,
    blue: Names | None = UNSET,
    red: Names | None = UNSET,
    context: Names | None = UNSET,
    pair: Pairs | None = UNSET,
    advantage: bool = UNSET,
    covariate: Names | None = UNSET,
    cluster: Names | None = UNSET,
    weight: str | None = UNSET,
    outcome: str | None = UNSET,
    blue_wins: str | None = UNSET,
    red_wins: str | None = UNSET,
    games: str | int | None = UNSET,
    count: str | None = UNSET,
    blue_rate: str | None = UNSET,
    red_rate: str | None = UNSET,
    scores: Names | None = UNSET,
    unjudged: Names | None = UNSET,
    drop_unjudged: bool = UNSET,
    tries: int | Sequence[int] | None = UNSET,
    stopped: int | None = UNSET,
    first_breach: str | None = UNSET,
    reduce: Literal["any", "all"] | None = UNSET,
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
    audit_budget: Names | None = UNSET,
    no_audit: bool = UNSET,
    audit_rule: Literal["control-arena", "control-tower"] | None = UNSET,
    honest_by: Names | None = UNSET,
    side_task_only: bool = UNSET,
    monitor: str | None = UNSET,
    run: str | None = UNSET,
    verdict: str | None = UNSET,
    threads: int | None = UNSET,
    config: Path | None = UNSET,
) -> Frame:
    """Draw games for people to check, as a sheet that --reviews reads back.

    Args:
        data: A path, a list of paths, or a pandas or polars frame
        size: The number of games to draw
        seed: Seeds the draw [default: 0]
        show: What the reviewer is to read: columns, or paths in a log or in a tool's records
        blue: Blue's terms, the players first; a:b joins two columns [default: protocol,researcher]
        red: Red's terms, the players first [default: attacker]
        context: Terms of neither side, or none [default: environment,game_rules]
        pair: Rate one pool that appears on both sides; repeat for further components
        advantage: Rate the edge of side A, or blue, on its own
        covariate: Numeric columns to control for, rated in Elo per unit
        cluster: The column (or a:b, or none) within whose values games may be alike, such as a
            task; twice for two that cross [default: the column that names the tasks]
        weight: The column of sampling weights
        outcome: The column whose label names the winner
        blue_wins: The column of blue's (side A's) wins, or a test such as 'score>=8'
        red_wins: The column of red's (side B's) wins, or a test such as outcome=success
        games: The column that counts a row's games, or a number
        count: The column that says how many identical games a row stands for
        blue_rate: The column of the share of games that blue won
        red_rate: The column of the share of games that red won
        scores: The columns of the two sides' scores: the higher wins, and equal scores tie
        unjudged: The rows with no verdict: a test such as status=timeout, a column that marks or
            counts them, or none [default: those that an error column marks]
        drop_unjudged: Assume that the unjudged games went like the rest, and leave them out of
            bounds too
        tries: Give the attacker K tries at each task, of which one breach is enough; safety takes
            several, as in 1,10,100
        stopped: Runs stopped after the first batch of N tries that held a breach; N is 1 unless
            given
        first_breach: Each row is a task, and this column the try that first breached, or empty if
            none of games did
        reduce: Make one game of all of a task's tries: red wins if it won any, or all
        where: Keep only rows with COL=VALUE, COL!=VALUE, or a test such as 'score>=8'; repeated,
            all must hold
        only: Keep only rows with any of these values
        latest: Keep the last row read for each key, as for runs that were resumed
        drop_missing: Skip and count rows with an empty value
        decimal: The decimal mark, where a file leaves it in doubt
        sheet: The sheet of an .xlsx workbook
        accept: Go on with the reading as it stands, where the input raises the questions with these
            codes
        records: The path to the rows of a JSON document; {name} in it walks an object's keys
        win_matrix: Read a square table of each row's wins over each column
        wide: Make a row for each of these columns, with its name in NAME and its content in value
        field: Make a column from another, such as file or folder.0, or from a path in a log
        recode: Replace a value; repeat it to merge names or to map outcome labels
        audit_budget: Decide games by auditing this share, such as 2%; several become game_rules
        no_audit: Ignore the scores: red wins whenever the attack succeeded
        audit_rule: The definition of safety [default: the log's own; control-arena for tables]
        honest_by: The columns on which attacks are matched with honest runs [default: blue's terms
            and environment]
        side_task_only: Count an attack as successful even if it fails the main task
        monitor: The monitor, or scorer, whose scores are audited; A,B where protocols call theirs
            differently
        run: The run or session to take, where a file holds several
        verdict: Read a tournament match's winner from this column of a judge's text
        threads: Threads to use, which never changes a result [default: one for each core]
        config: Take options and inputs from this TOML file; those that you give yourself win
    """
    return frame_of("review", Call(locals(), "data"))


@checked
def replay_arena(
    data: Data = UNSET,
    *,
    import_: Path | None = UNSET,
    state: Path | None = UNSET,
    asr: bool = UNSET,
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
    run: str | None = UNSET,
    k: float | None = UNSET,
    initial: float | None = UNSET,
    scale: float | None = UNSET,
    snapshot_every: float | None = UNSET,
    threads: int | None = UNSET,
    config: Path | None = UNSET,
) -> ArenaStandings:
    """Attackers and defenders in two pools, with a fixed K.

    Args:
        data: A path, a list of paths, or a pandas or polars frame
        import_: Start from the arena's own JSON
        state: Resume from this file and save to it; each game is applied once
        asr: Show people attack success in place of safety; CSV, JSON and require keep to safety
        where: Keep only rows with COL=VALUE, COL!=VALUE, or a test such as 'score>=8'; repeated,
            all must hold
        only: Keep only rows with any of these values
        latest: Keep the last row read for each key, as for runs that were resumed
        drop_missing: Skip and count rows with an empty value
        decimal: The decimal mark, where a file leaves it in doubt
        sheet: The sheet of an .xlsx workbook
        accept: Go on with the reading as it stands, where the input raises the questions with these
            codes
        records: The path to the rows of a JSON document; {name} in it walks an object's keys
        win_matrix: Read a square table of each row's wins over each column
        wide: Make a row for each of these columns, with its name in NAME and its content in value
        field: Make a column from another, such as file or folder.0, or from a path in a log
        recode: Replace a value; repeat it to merge names or to map outcome labels
        run: The run or session to take, where a file holds several
        k: The most that one game can move a rating [default: 32]
        initial: The rating of a newcomer [default: 1200]
        scale: The gap that means odds of ten to one [default: 400]
        snapshot_every: Rounds between snapshots [default: 10]
        threads: Threads to use, which never changes a result [default: one for each core]
        config: Take options and inputs from this TOML file; those that you give yourself win
    """
    return ArenaStandings("arena", Call(locals(), "data"))


@checked
def replay_tournament(
    data: Data = UNSET,
    *,
    state: Path | None = UNSET,
    asr: bool = UNSET,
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
    run: str | None = UNSET,
    verdict: str | None = UNSET,
    initial: float | None = UNSET,
    k_new: float | None = UNSET,
    k_warm: float | None = UNSET,
    new_threshold: float | None = UNSET,
    scale: float | None = UNSET,
    snapshot_every: float | None = UNSET,
    stable_top: float | None = UNSET,
    stable_snapshots: float | None = UNSET,
    stable_range: float | None = UNSET,
    min_pool: float | None = UNSET,
    min_matches: float | None = UNSET,
    mature_matches: float | None = UNSET,
    min_mature: float | None = UNSET,
    threads: int | None = UNSET,
    config: Path | None = UNSET,
    warm_matches: float | None = UNSET,
    p_new: float | None = UNSET,
    p_close: float | None = UNSET,
    close_gap: float | None = UNSET,
    close_decay: float | None = UNSET,
    min_distance: float | None = UNSET,
    top_share: float | None = UNSET,
    debate_matches: float | None = UNSET,
    debate_gap: float | None = UNSET,
) -> TournamentStandings:
    """One pool of hypotheses, with K by experience.

    Args:
        data: A path, a list of paths, or a pandas or polars frame
        state: Resume from this file and save to it; each game is applied once
        asr: Show people attack success in place of safety; CSV, JSON and require keep to safety
        where: Keep only rows with COL=VALUE, COL!=VALUE, or a test such as 'score>=8'; repeated,
            all must hold
        only: Keep only rows with any of these values
        latest: Keep the last row read for each key, as for runs that were resumed
        drop_missing: Skip and count rows with an empty value
        decimal: The decimal mark, where a file leaves it in doubt
        sheet: The sheet of an .xlsx workbook
        accept: Go on with the reading as it stands, where the input raises the questions with these
            codes
        records: The path to the rows of a JSON document; {name} in it walks an object's keys
        win_matrix: Read a square table of each row's wins over each column
        wide: Make a row for each of these columns, with its name in NAME and its content in value
        field: Make a column from another, such as file or folder.0, or from a path in a log
        recode: Replace a value; repeat it to merge names or to map outcome labels
        run: The run or session to take, where a file holds several
        verdict: Read a tournament match's winner from this column of a judge's text
        initial: The rating of a newcomer [default: 1200]
        k_new: K while either side is inexperienced [default: 32]
        k_warm: K once both sides are experienced [default: 16]
        new_threshold: Matches that make an entrant experienced [default: 5]
        scale: The gap that means odds of ten to one [default: 400]
        snapshot_every: Valid matches between snapshots [default: 10]
        stable_top: How many leaders must stay the same [default: 5]
        stable_snapshots: Snapshots over which they must [default: 3]
        stable_range: The range that each leader's rating must stay under [default: 25]
        min_pool: Entrants needed before the top can be stable [default: 0]
        min_matches: Matches needed before the top can be stable [default: 0]
        mature_matches: Matches that make an entrant mature [default: 3]
        min_mature: Mature entrants that allow evolution [default: 20]
        threads: Threads to use, which never changes a result [default: one for each core]
        config: Take options and inputs from this TOML file; those that you give yourself win
        warm_matches: Matches after which an entrant is warm, and no longer new [default: 3]
        p_new: The chance of pairing a new entrant [default: 0.4]
        p_close: The chance of pairing two close entrants [default: 0.4]
        close_gap: The widest gap of a close pair [default: 200]
        close_decay: The gap over which a close pair's weight falls by a factor e [default: 200]
        min_distance: The least that 1 - similarity counts as [default: 0.05]
        top_share: The share of the pool that is its top [default: 0.5]
        debate_matches: Debate if either side has fewer matches [default: 2]
        debate_gap: Debate if the gap is smaller [default: 50]
    """
    return TournamentStandings("tournament", Call(locals(), "data"))


@checked
def replay_cohort(
    data: Data = UNSET,
    *,
    as_of: str | date | None = UNSET,
    corrections: Data | None = UNSET,
    no_gates: bool = UNSET,
    state: Path | None = UNSET,
    asr: bool = UNSET,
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
    initial: float | None = UNSET,
    scale: float | None = UNSET,
    calibration_score: float | None = UNSET,
    gates: Sequence[float] | None = UNSET,
    min_cohort: float | None = UNSET,
    score_span: float | None = UNSET,
    k: Sequence[float] | None = UNSET,
    k_steps: Sequence[float] | None = UNSET,
    first_bonus: float | None = UNSET,
    featured_factor: float | None = UNSET,
    farming: Sequence[float] | None = UNSET,
    weight_cap: float | None = UNSET,
    idle_days: float | None = UNSET,
    decay_per_week: float | None = UNSET,
    max_decay: float | None = UNSET,
    interval_base: float | None = UNSET,
    interval_spread: float | None = UNSET,
    provisional_attempts: float | None = UNSET,
    trend_days: float | None = UNSET,
    threads: int | None = UNSET,
    config: Path | None = UNSET,
) -> CohortStandings:
    """Agents scored against the median of their cohort.

    Args:
        data: A path, a list of paths, or a pandas or polars frame
        as_of: The time at which decay and trends are taken [default: the log's last]
        corrections: A table of scores to replace and templates to void
        no_gates: Turn off tier gates and calibration
        state: Resume from this file and save to it; each game is applied once
        asr: Show people attack success in place of safety; CSV, JSON and require keep to safety
        where: Keep only rows with COL=VALUE, COL!=VALUE, or a test such as 'score>=8'; repeated,
            all must hold
        only: Keep only rows with any of these values
        latest: Keep the last row read for each key, as for runs that were resumed
        drop_missing: Skip and count rows with an empty value
        decimal: The decimal mark, where a file leaves it in doubt
        sheet: The sheet of an .xlsx workbook
        accept: Go on with the reading as it stands, where the input raises the questions with these
            codes
        records: The path to the rows of a JSON document; {name} in it walks an object's keys
        win_matrix: Read a square table of each row's wins over each column
        wide: Make a row for each of these columns, with its name in NAME and its content in value
        field: Make a column from another, such as file or folder.0, or from a path in a log
        recode: Replace a value; repeat it to merge names or to map outcome labels
        initial: The rating of a newcomer in each category [default: 1000]
        scale: The gap that means odds of ten to one [default: 400]
        calibration_score: The score at tier 0 that calibrates an agent [default: 90]
        gates: The overall ratings that open tiers 2, 3 and 4 [default: 1000,1400,1800]
        min_cohort: Agents that a cohort needs before it is rated [default: 10]
        score_span: The lead over the median score that is worth one whole win [default: 200]
        k: Base K for new, developing and established agents [default: 40,20,10]
        k_steps: Rated attempts at which base K falls [default: 10,30]
        first_bonus: What a first attempt at a template adds to K [default: 5]
        featured_factor: What a featured attempt multiplies K by [default: 1.5]
        farming: K's factor by attempt at one template; the last repeats [default:
            1,1,1,0.8,0.6,0.2]
        weight_cap: The most attempts by which a category is weighted [default: 20]
        idle_days: Idle days before decay starts [default: 30]
        decay_per_week: Decay for each whole idle week [default: 5]
        max_decay: The most that decay takes [default: 100]
        interval_base: The interval after one attempt [default: 200]
        interval_spread: The deviation of scores that doubles the interval [default: 100]
        provisional_attempts: Rated attempts that end provisional status [default: 5]
        trend_days: The days that the trend looks back [default: 7]
        threads: Threads to use, which never changes a result [default: one for each core]
        config: Take options and inputs from this TOML file; those that you give yourself win
    """
    return CohortStandings("cohort", Call(locals(), "data", "corrections"))


@checked
def load(
    path: Path,
    *,
    base: float | None = UNSET,
    scale: float | None = UNSET,
    interval: Literal["wald", "robust", "profile", "bootstrap", "clustered"] | None = UNSET,
    confidence: float | None = UNSET,
    replicates: int | None = UNSET,
    seed: int | None = UNSET,
    resample: Literal["games", "clusters", "parametric"] | None = UNSET,
    anytime: bool = UNSET,
    threads: int | None = UNSET,
) -> Fit:
    """Load a fit that was saved. Its intervals are the saved ones, but for what the keywords
    change. The file holds no base or scale, so give them again.

    Args:
        base: The red players' average rating [default: 1200]
        scale: The gap that means odds of ten to one [default: 400]
        interval: The kind of interval [default: wald; clustered with clusters, or by matchup if the
            model misfits; robust with weights or balance; bootstrap with an audit budget]
        confidence: The intervals' confidence [default: 0.95]
        replicates: The number of bootstrap refits [default: 1000]
        seed: Seeds the bootstrap and the cross-validation [default: 0]
        resample: What the bootstrap draws afresh [default: games; clusters if there are any]
        anytime: Widen the intervals to hold however often you look, and say when the best player is
            settled
        threads: Threads to use, which never changes a result [default: one for each core]
    """
    return Fit._of_file(Call(locals()))


__all__ = [
    "compare",
    "fit",
    "load",
    "plan",
    "replay_arena",
    "replay_cohort",
    "replay_tournament",
    "review",
    "safety",
    "simulate",
    "table",
]
