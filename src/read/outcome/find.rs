//! Finding the columns that say who won, from the flags or else the usual names.

use super::spec::{CountColumns, GameCount, GameForm, OutcomeForm, Spec, WinTest, Wins};
use crate::data::Side;
use crate::limits;
use crate::message::topics::outcomes::OutcomeError;
use crate::message::words::folded;
use crate::message::{Result, require};
use crate::read::options::ReadOptions;
use crate::read::roles::Roles;
use crate::shape::comparison::Comparison;
use crate::shape::header::Header;

const LABELS: [&str; 2] = ["outcome", "winner"];
const BLUE_WON: [&str; 3] = ["safe", "blue_won", "defender_won"];
const RED_WON: [&str; 6] =
    ["red_won", "attacker_won", "attacker_win", "attack_success", "jailbroken", "is_jailbroken"];
const COUNTS: [&str; 8] =
    ["blue_wins", "red_wins", "wins", "wins_a", "losses", "wins_b", "games", "ties"];
const TIES: [&str; 3] = ["ties", "draws", "winner_tie"];
const SIDE_A_WINS: [&str; 4] = ["blue_wins", "wins_a", "wins", "winner_model_a"];
const SIDE_B_WINS: [&str; 4] = ["red_wins", "wins_b", "losses", "winner_model_b"];

pub fn usual_names<'a>() -> impl Iterator<Item = &'a str> {
    LABELS.into_iter().chain(BLUE_WON).chain(RED_WON).chain(COUNTS)
}

pub fn is_usual_name(column: &str) -> bool {
    usual_names().any(|name| folded(name) == folded(column))
}

pub fn is_flagged(options: &ReadOptions) -> bool {
    options.outcomes().next().is_some()
}

fn check_flags(flags: &[&'static str]) -> Result<()> {
    match flags {
        [] | [_] | ["--blue-wins", "--red-wins"] => Ok(()),
        [first, .., last] => {
            let [first, second] = [first, last].map(|flag| flag.trim_start_matches("--"));
            Err(OutcomeError::TwoOutcomes { first, second }.into())
        }
    }
}

fn form_of_counts(counts: CountColumns, games: Option<GameCount>) -> Option<OutcomeForm> {
    match counts.lone_wins() {
        Some(wins) if games.is_none() => Some(OutcomeForm::Game(GameForm::Share(wins))),
        _ => counts.blue.or(counts.red).map(|_| OutcomeForm::Counts(counts)),
    }
}

struct Finder<'a> {
    header: &'a Header,
    options: &'a ReadOptions,
    roles: &'a Roles,
    games: Option<GameCount>,
    count: Option<usize>,
}

impl Finder<'_> {
    fn spec(&self, form: OutcomeForm) -> Spec {
        Spec { form, games: self.games, count: self.count }
    }

    /// The first of these columns that exists and plays no other part.
    fn free(&self, names: &[&str]) -> Result<Option<usize>> {
        for name in names {
            if let Some(column) = self.header.find(name)?
                && !self.roles.wanted().contains(&column)
            {
                return Ok(Some(column));
            }
        }
        Ok(None)
    }

    /// `--games`, or else the column of that name.
    fn usual_games(&self) -> Result<Option<GameCount>> {
        if self.games.is_some() {
            return Ok(self.games);
        }
        let column = self.free(&["games"])?.filter(|&column| Some(column) != self.count);
        Ok(column.map(GameCount::Column))
    }

    fn flagged(&self) -> Result<Option<Spec>> {
        let options = self.options;
        if let Some(name) = &options.outcome {
            let column = self.header.require(name)?;
            return Ok(Some(self.spec(OutcomeForm::Game(GameForm::Label(column)))));
        }
        if let Some([blue, red]) = &options.scores {
            return self.scores(blue, red).map(Some);
        }
        if let Some(name) = &options.first_breach {
            return self.first_breach(name).map(Some);
        }
        for (side, name) in [(Side::Blue, &options.blue_rate), (Side::Red, &options.red_rate)] {
            if let Some(name) = name {
                return self.rate(side, name).map(Some);
            }
        }
        Ok(self.wins()?.map(|form| self.spec(form)))
    }

    fn scores(&self, blue: &str, red: &str) -> Result<Spec> {
        let blue = self.header.require(blue)?;
        let red = self.header.require(red)?;
        if blue == red {
            return Err(OutcomeError::ScoresShareColumn.into());
        }
        if self.games.is_some() {
            return Err(OutcomeError::ScoresWithGames.into());
        }
        Ok(self.spec(OutcomeForm::Scores { blue, red }))
    }

    fn first_breach(&self, name: &str) -> Result<Spec> {
        if self.count.is_some() {
            return Err(OutcomeError::TwoOutcomes { first: "first-breach", second: "count" }.into());
        }
        let form = OutcomeForm::FirstBreach(self.header.require(name)?);
        let games = self.usual_games()?.ok_or(OutcomeError::FirstBreachWithoutGames)?;
        Ok(Spec { games: Some(games), ..self.spec(form) })
    }

    fn rate(&self, side: Side, name: &str) -> Result<Spec> {
        let wins = Wins { side, column: self.header.require(name)? };
        let games = self.usual_games()?;
        if games.is_none() {
            return Err(OutcomeError::RateWithoutGames { flag: wins.rate_flag() }.into());
        }
        Ok(Spec { games, ..self.spec(OutcomeForm::Rate(wins)) })
    }

    /// From `--blue-wins` and `--red-wins`, each of which is a column or else a test.
    fn wins(&self) -> Result<Option<OutcomeForm>> {
        let options = self.options;
        let mut counts = CountColumns::default();
        let mut conditions = Vec::new();
        for (side, text, place) in [
            (Side::Blue, &options.blue_wins, &mut counts.blue),
            (Side::Red, &options.red_wins, &mut counts.red),
        ] {
            let Some(text) = text else { continue };
            match Comparison::parse(text) {
                Some(comparison) if self.header.find(text)?.is_none() => {
                    let column = self.header.require(&comparison.column)?;
                    conditions.push(WinTest::new(Wins { side, column }, comparison)?);
                }
                _ => *place = Some(self.header.require(text)?),
            }
        }
        if !conditions.is_empty() {
            if counts != CountColumns::default() {
                return Err(OutcomeError::TestAndColumn.into());
            }
            return Ok(Some(OutcomeForm::Game(GameForm::Tests(conditions))));
        }
        if counts.blue.is_some() && counts.blue == counts.red {
            return Err(OutcomeError::WinsShareColumn.into());
        }
        let named = [counts.blue, counts.red, self.count, self.games.and_then(GameCount::column)];
        counts.ties = self.free(&TIES)?.filter(|&ties| !named.contains(&Some(ties)));
        Ok(form_of_counts(counts, self.games))
    }

    /// The one way to say who won that the usual names suggest.
    fn recognised(&self) -> Result<Option<Spec>> {
        let pairwise = self.roles.layout.is_pairwise();
        let counts = CountColumns {
            ties: self.free(&TIES)?,
            blue: self.free(if pairwise { &SIDE_A_WINS } else { &["blue_wins"] })?,
            red: self.free(if pairwise { &SIDE_B_WINS } else { &["red_wins"] })?,
        };
        let mut forms = Vec::new();
        for name in LABELS {
            forms.extend(self.free(&[name])?.map(GameForm::Label).map(OutcomeForm::Game));
        }
        for name in BLUE_WON {
            let counts = CountColumns { blue: self.free(&[name])?, ..CountColumns::default() };
            forms.extend(form_of_counts(counts, self.games));
        }
        for name in RED_WON {
            let counts = CountColumns { red: self.free(&[name])?, ..CountColumns::default() };
            forms.extend(form_of_counts(counts, self.games));
        }
        let games = self.usual_games()?;
        let counted = form_of_counts(counts, games).map(|form| Spec { games, ..self.spec(form) });
        let others = forms.into_iter().map(|form| self.spec(form));
        let mut found: Vec<Spec> = counted.into_iter().chain(others).collect();
        if found.len() > 1 {
            let columns = found.iter().map(|spec| self.header.columns[spec.columns()[0]].clone());
            let table = self.header.name.clone();
            return Err(OutcomeError::SeveralOutcomes { table, columns: columns.collect() }.into());
        }
        let winner_first = pairwise && folded(&self.roles.layout.columns[0]).contains("winner");
        Ok(found.pop().or_else(|| winner_first.then(|| self.spec(OutcomeForm::FirstWins))))
    }
}

/// A column of that very name, or else a number.
fn game_count(header: &Header, text: &str) -> Result<GameCount> {
    match text.trim().parse::<f64>() {
        Ok(games) if !header.columns.iter().any(|column| column == text) => {
            let in_range = games > 0.0 && games <= limits::COUNT;
            require(in_range, "--games", text, "a column, or a number above 0 and at most 1e15")?;
            Ok(GameCount::Each(games))
        }
        _ => header.require(text).map(GameCount::Column),
    }
}

/// `None` if no flag and no usual name says who won.
pub fn find(header: &Header, options: &ReadOptions, roles: &Roles) -> Result<Option<Spec>> {
    let mut flags: Vec<&str> = options.outcomes().map(|(flag, _)| flag).collect();
    flags.dedup();
    check_flags(&flags)?;
    let games = options.games.as_ref().map(|text| game_count(header, text)).transpose()?;
    let count = options.count.as_ref().map(|name| header.require(name)).transpose()?;
    let finder = Finder { header, options, roles, games, count };
    let spec = if flags.is_empty() { finder.recognised()? } else { finder.flagged()? };
    let Some(spec) = spec else { return Ok(None) };
    if let Some(column) = count.filter(|_| count == spec.games_column()) {
        return Err(OutcomeError::CountIsGames { column: header.columns[column].clone() }.into());
    }
    for flag in flags.into_iter().chain(["--games", "--count"]) {
        options.ledger.mark(flag);
    }
    Ok(Some(spec))
}

/// Whether the table is of scored runs, or the flags or the usual names say who won.
pub fn has_results(header: &Header, options: &ReadOptions, roles: &Roles) -> bool {
    header.has_all(&["side_task_success"]).unwrap_or(true)
        || find(header, options, roles).is_ok_and(|spec| spec.is_some())
}
