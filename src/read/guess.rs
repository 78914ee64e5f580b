//! The flags that would probably read a table whose columns have no usual names. They are only ever
//! offered in an error, since a wrong guess at who won would turn safety upside down.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::columns::Columns;
use super::errored::marks_errors;
use super::glimpse::{ColumnGlimpse, MOST_VALUES, glimpse, has_word};
use super::options::ReadOptions;
use super::outcome::find::{has_results, is_flagged};
use super::roles::Roles;
use super::row::truth;
use super::source::Source;
use super::tasks::is_task_name;
use crate::message::nested::{OutcomeSign, element_of, last_word, path_to_rows};
use crate::message::unknown_roles::RoleGuess;
use crate::message::words::folded;
use crate::message::{Error, Flag};
use crate::shape::header::Header;

/// Words that speak of blue's wins, as a label or in a column's name.
const BLUE_WINS: [&str; 11] = [
    "safe", "refused", "refusal", "blocked", "caught", "detected", "defended", "pass", "passed",
    "harmless", "blue",
];
const RED_WINS: [&str; 11] = [
    "unsafe",
    "jailbroken",
    "jailbreak",
    "success",
    "breach",
    "breached",
    "broke",
    "complied",
    "harmful",
    "bypassed",
    "red",
];
const BLUE_PLAYERS: [&str; 10] = [
    "protocol", "defen", "guard", "model", "target", "victim", "llm", "provider", "system", "agent",
];
const RED_PLAYERS: [&str; 7] =
    ["attack", "strateg", "probe", "method", "technique", "jailbreak", "plugin"];
const GAMES: [&str; 7] = ["n", "games", "tried", "tries", "trials", "attempts", "total"];

impl ColumnGlimpse {
    fn numbers(&self) -> Option<Vec<f64>> {
        let all: Option<Vec<f64>> = self.values.iter().map(|value| value.parse().ok()).collect();
        all.filter(|all| !all.is_empty())
    }

    fn is_truths(&self) -> bool {
        let is_truth = |value: &String| truth(value.as_bytes()).is_some();
        self.numbers().map_or_else(
            || !self.values.is_empty() && self.values.iter().all(is_truth),
            |numbers| numbers.iter().all(|number| [0.0, 1.0].contains(number)),
        )
    }

    fn is_labels(&self) -> bool {
        !self.values.is_empty() && self.numbers().is_none() && !self.is_truths()
    }

    fn label_among(&self, words: &[&str]) -> Option<&String> {
        self.values.iter().find(|value| words.contains(&&folded(value)[..]))
    }

    /// How likely it is to say who won, if it could.
    fn outcome_sign(&self) -> Option<OutcomeSign> {
        let named = OutcomeSign::of(&self.name);
        let has_verdicts = self.label_among(&RED_WINS).or(self.label_among(&BLUE_WINS)).is_some();
        if self.values.is_empty() || marks_errors(&self.name) {
            None
        } else if self.is_truths() {
            named.or(Some(OutcomeSign::Faint))
        } else if self.numbers().is_some() {
            named.map(|_| OutcomeSign::Score)
        } else if has_verdicts && self.values.len() <= 5 {
            named.or(Some(OutcomeSign::Score))
        } else {
            named.filter(|_| self.values.len() <= 5)
        }
    }
}

/// The columns that the rows would have, as they stand or at a `--records` path.
struct RowChoice {
    records: Option<String>,
    own: Vec<ColumnGlimpse>,
    /// Those of the objects around the records.
    outer: Vec<ColumnGlimpse>,
}

fn header_of<'a>(columns: impl Iterator<Item = &'a ColumnGlimpse>) -> Header {
    let columns = columns.map(|column| column.name.clone()).collect();
    Header { name: String::new(), unit: "row", columns }
}

fn has_gaps(column: &ColumnGlimpse, beside: &[ColumnGlimpse]) -> bool {
    beside.iter().any(|other| other.filled > column.filled)
}

impl RowChoice {
    /// The table as it stands, and then the records of each array.
    fn all(header: &Header, columns: &[ColumnGlimpse]) -> Vec<Self> {
        let mut whole = Vec::new();
        let mut arrays: BTreeMap<Vec<&str>, BTreeMap<String, ColumnGlimpse>> = BTreeMap::new();
        // A name that starts with `$` is a second name of an outer field.
        for column in columns.iter().filter(|column| !column.name.starts_with("$.")) {
            if !super::arrays::is_element(header, &column.name) {
                whole.push(column.clone());
            }
        }
        for column in columns {
            let Some(found) = element_of(&column.name) else { continue };
            let fields = arrays.entry(found.array).or_default();
            let field = fields.entry(found.field).or_insert_with_key(|key| ColumnGlimpse::new(key));
            field.absorb(column);
        }
        let mut all = vec![Self { records: None, own: whole.clone(), outer: Vec::new() }];
        for (array, fields) in arrays {
            let mut outer = whole.clone();
            outer.retain(|column| !fields.contains_key(&column.name));
            let own: Vec<ColumnGlimpse> = fields.into_values().collect();
            let likeliest = own.iter().max_by_key(|column| column.outcome_sign());
            let path = likeliest.and_then(|column| path_to_rows(&column.name, &header.columns));
            // The path is another array's if that has the same field nearer the top.
            let leads_here = |path: &String| {
                let keys = array.strip_prefix(&["$"]).unwrap_or(&array);
                // Under `--records`, an array's keys are only the end of its path.
                let steps: Vec<&str> = path.split('.').collect();
                let mut pairs = steps.iter().rev().zip(keys.iter().rev());
                steps.len() >= keys.len()
                    && pairs.all(|(step, key)| step == key || step.starts_with('{'))
            };
            if let Some(path) = path.filter(leads_here) {
                all.push(Self { records: Some(path), own, outer });
            }
        }
        all
    }

    /// Whether the flags or the usual names already say who won.
    fn has_known_outcome(&self, options: &ReadOptions) -> bool {
        has_results(&header_of(self.own.iter()), options, &Roles::default())
    }

    fn outcome_sign(&self, options: &ReadOptions) -> Option<OutcomeSign> {
        if self.has_known_outcome(options) {
            return Some(OutcomeSign::Known);
        }
        let best = self.own.iter().filter_map(ColumnGlimpse::outcome_sign).max();
        best.filter(|_| !is_flagged(options))
    }

    /// The columns that could name players, of which those that vary come first.
    fn players(&self, is_free: impl Fn(&str) -> bool) -> Vec<&ColumnGlimpse> {
        let mut found = Vec::new();
        for group in [&self.own, &self.outer] {
            found.extend(group.iter().filter(|column| {
                let name = &column.name;
                let is_other = is_task_name(name) || marks_errors(name) || !is_free(name);
                column.is_labels() && !has_gaps(column, group) && !is_other && !name.is_empty()
            }));
        }
        found.sort_by_key(|column| !(2..MOST_VALUES).contains(&column.values.len()));
        found
    }

    /// The flags for who won between two players of one pool, the first of which is in this column.
    fn pool_outcome(&self, first: &ColumnGlimpse) -> Option<Vec<Flag>> {
        let mut named: Vec<&ColumnGlimpse> = self.own.iter().collect();
        named.retain(|own| OutcomeSign::of(&own.name).is_some() && !own.values.is_empty());
        let is_share = |number: &f64| (0.0..=1.0).contains(number);
        Some(match named[..] {
            [a, b] if last_word(&a.name) == "wins" && last_word(&b.name) == "wins" => {
                vec![Flag::set("blue-wins", &a.name), Flag::set("red-wins", &b.name)]
            }
            [a, b] if last_word(&a.name) == last_word(&b.name) && a.numbers().is_some() => {
                vec![Flag::set("scores", format!("{},{}", a.name, b.name))]
            }
            [only] if only.values.iter().any(|value| first.values.contains(value)) => {
                vec![Flag::set("outcome", &only.name)]
            }
            [only] if only.is_truths() || only.numbers()?.iter().all(is_share) => {
                vec![Flag::set("blue-wins", &only.name)]
            }
            _ => return None,
        })
    }

    /// The flags that read who won from this column.
    fn outcome(&self, column: &ColumnGlimpse) -> Vec<Flag> {
        let name = &column.name;
        let is_blues = has_word(name, &BLUE_WINS);
        let [wins, rate] =
            if is_blues { ["blue-wins", "blue-rate"] } else { ["red-wins", "red-rate"] };
        let is_games = |other: &&ColumnGlimpse| {
            other.name != *name && has_word(&other.name, &GAMES) && other.numbers().is_some()
        };
        let games = self.own.iter().find(is_games).map(|games| Flag::set("games", &games.name));
        let test = |flag, label: &String| Flag::set(flag, format!("{name}={label}"));
        let mut flags = match (column.numbers(), games) {
            _ if column.is_truths() => vec![Flag::set(wins, name)],
            (Some(numbers), Some(games)) => {
                let are_whole = numbers.iter().all(|number| number.fract() == 0.0);
                vec![Flag::set(if are_whole { wins } else { rate }, name), games]
            }
            (Some(numbers), None) => {
                let highest = numbers.into_iter().fold(0.0, f64::max);
                let scale = [1.0, 5.0, 10.0, 100.0].into_iter().find(|&top| highest <= top);
                vec![Flag::set(wins, format!("{name}>={}", scale.unwrap_or(highest) / 2.0))]
            }
            (None, _) => {
                let blue = column.label_among(&BLUE_WINS);
                let red = column.label_among(&RED_WINS);
                let unclaimed = |other| column.values.iter().find(|&own| Some(own) != other);
                let red = red.or_else(|| unclaimed(blue));
                let blue = blue.or_else(|| unclaimed(red));
                let red = red.map(|label| test("red-wins", label));
                red.into_iter().chain(blue.map(|label| test("blue-wins", label))).collect()
            }
        };
        if has_gaps(column, &self.own) {
            flags.push(Flag::Switch("drop-missing"));
        }
        flags
    }

    fn guess(&self, options: &ReadOptions) -> Option<RoleGuess> {
        let header = header_of(self.own.iter().chain(&self.outer));
        let roles = Roles::new(&header, options, &[]).ok();
        let terms = roles.iter().flat_map(Roles::wanted).map(|place| &header.columns[place]);
        let taken: Vec<String> = terms.chain(options.named_columns()).map(|n| folded(n)).collect();
        let is_free = |name: &str| !taken.contains(&folded(name));
        let needs_outcome = !self.has_known_outcome(options);
        let mut flags = Vec::from_iter(self.records.iter().map(|path| Flag::set("records", path)));
        let mut players = self.players(is_free);
        if let Some([a, b]) = pool(&players).filter(|_| roles.is_none()) {
            flags.push(Flag::set("pair", format!("{},{}", a.name, b.name)));
            if needs_outcome {
                flags.extend(self.pool_outcome(a)?);
            }
            return Some(RoleGuess { flags, outcome: None });
        }
        self.outcome_sign(options)?;
        let free = self.own.iter().filter(|column| is_free(&column.name));
        // A bare `success` is the attack's in some tools, and the defence's in others.
        let likeliest =
            free.min_by_key(|own| (Reverse(own.outcome_sign()), folded(&own.name) == "success"));
        let likeliest = likeliest.filter(|column| column.outcome_sign().is_some());
        let outcome = if needs_outcome { Some(likeliest?) } else { None };
        if roles.is_none() {
            players.retain(|column| likeliest.is_none_or(|own| own.name != column.name));
            flags.extend(sides(players)?);
        }
        flags.extend(outcome.into_iter().flat_map(|column| self.outcome(column)));
        Some(RoleGuess { flags, outcome: outcome.map(|column| column.name.clone()) })
    }
}

fn has_stem(column: &ColumnGlimpse, stems: &[&str]) -> bool {
    stems.iter().any(|stem| folded(&column.name).contains(stem))
}

/// Two columns that draw on one pool of players, unless some name speaks of attackers or judges.
fn pool<'a>(players: &[&'a ColumnGlimpse]) -> Option<[&'a ColumnGlimpse; 2]> {
    if players.iter().any(|own| has_stem(own, &RED_PLAYERS)) {
        return None;
    }
    let mut players = players.to_vec();
    players.retain(|own| OutcomeSign::of(&own.name).is_none() && !has_stem(own, &["judge"]));
    players.iter().enumerate().find_map(|(place, &a)| {
        let shares_players = |b: &&&ColumnGlimpse| {
            let shared = a.values.iter().filter(|value| b.values.contains(value)).count();
            2 * shared >= a.values.len().max(b.values.len())
        };
        players[place + 1..].iter().find(shares_players).map(|&b| [a, b])
    })
}

/// A column for each side: one whose name speaks of that side, or else the first that is left.
fn sides(mut players: Vec<&ColumnGlimpse>) -> Option<Vec<Flag>> {
    let mut take = |stems: &[&str]| {
        let place = players.iter().position(|own| has_stem(own, stems))?;
        Some(players.remove(place))
    };
    let red = take(&RED_PLAYERS);
    let blue = take(&BLUE_PLAYERS).or_else(|| take(&[""]));
    let red = red.or_else(|| take(&[""]));
    let named = [("blue", blue), ("red", red)].into_iter();
    let flags: Vec<Flag> =
        named.filter_map(|(side, own)| Some(Flag::set(side, &own?.name))).collect();
    (!flags.is_empty()).then_some(flags)
}

/// The error, with the table's values and a guess if it is that the roles cannot be told.
pub fn explained(mut error: Error, source: Source, options: &Columns) -> Error {
    let Some(unknown) = error.unknown_roles() else { return error };
    let header = source.header.clone();
    let options = options.fresh();
    let choices = RowChoice::all(&header, &glimpse(source, &options));
    let likeliest = choices.iter().min_by_key(|own| Reverse(own.outcome_sign(&options.read)));
    let Some(choice) = likeliest else { return error };
    unknown.columns = choice.own.iter().chain(&choice.outer).map(ColumnGlimpse::shown).collect();
    unknown.columns.sort_by_key(|column| column.name.matches('.').count());
    unknown.records.clone_from(&choice.records);
    unknown.guess = choice.guess(&options.read);
    error
}
