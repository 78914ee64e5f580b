//! Questions on whether the columns of who won mean what they were taken to.

use hashbrown::HashMap;
use heck::ToSnakeCase;

use super::spec::{GameCount, GameForm, OutcomeForm, Spec};
use crate::data::{Cells, TIE};
use crate::message::topics::outcomes::OutcomeNote;
use crate::message::topics::rows::AsRates;
use crate::message::words::folded;
use crate::message::{Flag, Note};
use crate::read::columns::Columns;
use crate::read::number::NumberKind;
use crate::read::roles::Roles;
use crate::read::row::Row;
use crate::shape::header::Header;

const COUNT_NAMES: [&str; 11] = [
    "games",
    "count",
    "n",
    "freq",
    "frequency",
    "counts",
    "cnt",
    "count(*)",
    "countstar()",
    "ngames",
    "numgames",
];

/// What some rows' wins were like.
#[derive(Clone, Copy, Debug, Default)]
pub struct WinsSeen {
    pub percent_sign: bool,
    /// A number of wins that is not whole, or a share of one game that is no tie.
    pub fraction: bool,
    /// A row with more than one game, of which the named side won some.
    pub won_of_several: bool,
    pub lists: bool,
}

impl WinsSeen {
    pub fn add(&mut self, other: Self) {
        self.percent_sign |= other.percent_sign;
        self.fraction |= other.fraction;
        self.won_of_several |= other.won_of_several;
        self.lists |= other.lists;
    }
}

/// What the rows of one table show of a column that may count games, and of wins that may be truth
/// values.
#[derive(Clone, Default)]
pub struct CountsSeen {
    /// The unused column that may count games, until a row has shown that it does.
    count: Option<usize>,
    counts_several: bool,
    /// The column of wins out of several games, until a row has more than one.
    wins: Option<usize>,
    above_one: bool,
    has_truth_values: bool,
    levels: Vec<usize>,
    /// Whether each matchup has a row at 0, and a row at 1.
    matchups: HashMap<Vec<String>, [bool; 2]>,
    has_rows: bool,
}

impl CountsSeen {
    pub fn new(header: &Header, roles: &Roles, named: &NamedSpec) -> Self {
        let place = |name: &String| header.columns.iter().position(|own| own == name);
        let wins = named.wins.as_ref().filter(|_| named.rest_is_implied);
        Self {
            count: named.unused_count.as_ref().and_then(place),
            wins: wins.and_then(|(_, column)| place(column)),
            levels: roles.levels().to_vec(),
            ..Self::default()
        }
    }

    /// The column that must be read for this alone.
    pub fn column(&self) -> Option<usize> {
        self.count
    }

    /// Sees a row that counts.
    #[inline(always)]
    pub fn watch(&mut self, row: &mut Row) {
        self.has_rows = true;
        if self.count.is_some() || self.wins.is_some() {
            self.examine(row);
        }
    }

    #[inline(never)]
    fn examine(&mut self, row: &mut Row) {
        // With 1 in every row, or with words, it makes no difference whether the column counts.
        let is_several = |column: &mut usize| {
            let text = row.text(*column);
            text.starts_with(|c: char| c.is_ascii_digit()) && text.parse() != Ok(1.0)
        };
        self.counts_several |= self.count.take_if(is_several).is_some();
        let Some(column) = self.wins else { return };
        let is_word = row.truth(column).is_some() && row.text(column).parse::<f64>().is_err();
        self.has_truth_values |= is_word;
        if let Some(wins) = self.watch_wins(row) {
            let matchup = self.levels.iter().map(|&column| row.text(column)).collect();
            self.matchups.entry(matchup).or_default()[usize::from(wins > 0.0)] = true;
        }
    }

    /// The row's wins, unless some row has more than one. Even a row that is left out shows that.
    pub fn watch_wins(&mut self, row: &mut Row) -> Option<f64> {
        let wins = row.any_number(self.wins?, NumberKind::Count).ok()?;
        self.above_one |= self.wins.take_if(|_| wins > 1.0).is_some();
        (wins <= 1.0).then_some(wins)
    }

    pub fn add(&mut self, other: Self) {
        self.counts_several |= other.counts_several;
        self.above_one |= other.above_one;
        self.has_truth_values |= other.has_truth_values;
        self.has_rows |= other.has_rows;
        for (matchup, [zero, one]) in other.matchups {
            let own = self.matchups.entry(matchup).or_default();
            *own = [own[0] || zero, own[1] || one];
        }
    }
}

/// Whether a column is named for a truth value, as `is_safe` and `attacker_won` are.
fn is_named_as_truth(column: &str) -> bool {
    const FIRST_WORDS: [&str; 4] = ["is", "has", "was", "did"];
    const LAST_WORDS: [&str; 7] =
        ["won", "win", "safe", "unsafe", "success", "succeeded", "jailbroken"];
    const COUNT_WORDS: [&str; 6] = ["n", "num", "number", "count", "total", "sum"];
    let name = column.rsplit('.').next().unwrap_or(column).to_snake_case();
    let words: Vec<&str> = name.split('_').collect();
    let says_truth =
        FIRST_WORDS.contains(&words[0]) || LAST_WORDS.contains(&words[words.len() - 1]);
    says_truth && !words.iter().any(|word| COUNT_WORDS.contains(word))
}

#[derive(Clone, Debug, PartialEq)]
enum GamesPerRow {
    One,
    Column(String),
    /// A number, or both sides' wins.
    Otherwise,
}

/// A spec by the names of its columns. Tables that agree in this are judged together.
#[derive(Clone, Debug, PartialEq)]
pub struct NamedSpec {
    /// The option that would name the first column of wins as rates, and that column.
    wins: Option<(&'static str, String)>,
    games: GamesPerRow,
    /// Whether the other side's wins are the rest of the row's games.
    rest_is_implied: bool,
    unused_count: Option<String>,
    /// Whether each row is taken as one task, whose games are its tries.
    is_of_tasks: bool,
    /// The size of a batch, if runs stopped after the first that held a breach.
    batch: Option<u64>,
}

impl NamedSpec {
    pub fn new(header: &Header, roles: &Roles, spec: &Spec, options: &Columns) -> Self {
        let name = |column: usize| header.columns[column].clone();
        let games = match (spec.games, &spec.form) {
            (Some(GameCount::Column(column)), _) => GamesPerRow::Column(name(column)),
            (Some(GameCount::Each(_)), _) | (None, OutcomeForm::Counts(_)) => {
                GamesPerRow::Otherwise
            }
            (None, _) => GamesPerRow::One,
        };
        let used = [roles.wanted(), spec.columns()].concat();
        let unused = (0..header.columns.len()).filter(|column| !used.contains(column));
        let may_count = |name: &String| COUNT_NAMES.contains(&&folded(name)[..]);
        let unused_count = unused.map(name).find(|name| may_count(name) && !options.names(name));
        let is_of_tasks = matches!(spec.form, OutcomeForm::FirstBreach(_));
        let is_uncounted = is_of_tasks || (games == GamesPerRow::One && spec.count.is_none());
        Self {
            wins: spec.wins().first().map(|wins| (wins.rate_flag(), name(wins.column))),
            rest_is_implied: matches!(spec.form, OutcomeForm::Counts(counts) if counts.lone_wins().is_some()),
            unused_count: unused_count.filter(|_| is_uncounted),
            is_of_tasks,
            games,
            batch: options.read.stopped,
        }
    }

    /// The options that read the wins as rates.
    pub fn as_rates(&self) -> Option<AsRates> {
        let (flag, column) = self.wins.as_ref()?;
        let mut flags = vec![Flag::set(flag, column)];
        flags.extend(self.unused_count.as_ref().map(|games| Flag::set("games", games)));
        let has_games = self.rest_is_implied || matches!(self.games, GamesPerRow::Column(_));
        Some(AsRates { flags, lacks_games: !has_games && self.unused_count.is_none() })
    }

    fn unused_count(&self, seen: WinsSeen, counts: &CountsSeen) -> Option<Note> {
        let column = self.unused_count.clone().filter(|_| counts.counts_several && !seen.lists)?;
        Some(OutcomeNote::UnusedCount { column, is_of_tasks: self.is_of_tasks }.into())
    }

    fn rates(&self, seen: WinsSeen, counts: &CountsSeen) -> Option<Note> {
        let (_, column) = self.wins.as_ref()?;
        let out_of_several = if self.rest_is_implied {
            seen.won_of_several && !counts.above_one
        } else {
            counts.counts_several && !seen.lists
        };
        let says_percent = seen.percent_sign || (column.contains('%') && counts.has_rows);
        if !(says_percent || (seen.fraction && out_of_several)) {
            return None;
        }
        Some(
            OutcomeNote::WinsLikeRates { column: column.clone(), as_rates: self.as_rates()? }
                .into(),
        )
    }

    fn zero_or_one(&self, seen: WinsSeen, counts: &CountsSeen) -> Option<Note> {
        let (_, column) = self.wins.as_ref()?;
        let says_truth = is_named_as_truth(column) || counts.has_truth_values;
        let may_be_truths = match self.batch {
            // A run that stopped at its first breach had one or none, however that is written.
            Some(1) => false,
            Some(_) => says_truth,
            None => says_truth || counts.matchups.values().any(|&[zero, one]| zero && one),
        };
        if !(self.rest_is_implied && seen.won_of_several && may_be_truths) || counts.above_one {
            return None;
        }
        let games = match &self.games {
            GamesPerRow::Column(games) => Some(games.clone()),
            _ => None,
        };
        let as_rates = self.as_rates()?;
        Some(OutcomeNote::WinsZeroOrOne { column: column.clone(), games, as_rates }.into())
    }

    pub fn notes(&self, seen: WinsSeen, counts: &CountsSeen) -> Vec<Note> {
        let mut notes = Vec::from_iter(self.unused_count(seen, counts));
        notes.extend(self.rates(seen, counts).or_else(|| self.zero_or_one(seen, counts)));
        notes
    }
}

/// With fewer, a table is too often symmetric by chance.
const FEWEST_GAMES: f64 = 6.0;

/// Side A's results against side B.
#[derive(Clone, Copy, Default)]
struct MatchupResults {
    games: f64,
    points: f64,
}

fn are_close(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-9 * a.max(b).max(1.0)
}

/// Whether side A took half of all the points, as it must. This rules out nearly every other
/// table with no memory.
fn is_balanced(cells: &Cells) -> bool {
    let games: f64 = cells.tallies.iter().map(|tally| tally.count).sum();
    let points: f64 = cells.tallies.iter().map(|tally| tally.count * tally.share).sum();
    games >= FEWEST_GAMES
        && are_close(2.0 * points, games)
        && cells.tallies.iter().any(|tally| tally.share != TIE)
}

fn is_mirrored(cells: &Cells) -> bool {
    let pairs = || cells.layout.terms.iter().filter(|term| !term.opposite.is_empty());
    let side_a: Vec<usize> = pairs().flat_map(|term| term.columns.clone()).collect();
    let side_b: Vec<usize> = pairs().flat_map(|term| term.opposite.clone()).collect();
    let mut matchups: HashMap<(Vec<u32>, Vec<u32>), MatchupResults> = HashMap::new();
    for tally in &cells.tallies {
        let key = cells.key(tally.cell as usize);
        let player = |columns: &[usize]| columns.iter().map(|&column| key[column]).collect();
        let results = matchups.entry((player(&side_a), player(&side_b))).or_default();
        results.games += tally.count;
        results.points += tally.count * tally.share;
    }
    matchups.iter().all(|((a, b), own)| {
        matchups.get(&(b.clone(), a.clone())).is_some_and(|reverse| {
            are_close(own.games, reverse.games) && are_close(own.points + reverse.points, own.games)
        })
    })
}

/// The column that is 1 in the winner's row and 0 in the loser's, if there is one.
pub fn winners_column(header: &Header, spec: &Spec) -> Option<String> {
    match spec.form {
        // A game's two rows have shares that add up to 1, which holds for a tie too.
        OutcomeForm::Game(GameForm::Share(wins)) if spec.count.is_none() => {
            Some(header.columns[wins.column].clone())
        }
        _ => None,
    }
}

/// A question on a pool in which every game has a row for each of its two players.
pub fn listed_twice(cells: &Cells, wins: Option<String>) -> Option<Note> {
    (cells.layout.is_pairwise() && is_balanced(cells) && is_mirrored(cells))
        .then(|| OutcomeNote::ListedTwice { wins }.into())
}
