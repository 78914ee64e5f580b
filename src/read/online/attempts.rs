//! A cohort system's attempts, and the corrections to them.

use hashbrown::HashMap;

use super::log::named;
use crate::data::events::{Attempt, Correction, Names};
use crate::formats::account::Account;
use crate::message::topics::online::{OnlineError, OnlineNote};
use crate::message::topics::rows::{BadValue, RowFault};
use crate::message::{Error, Result};
use crate::read::columns::Columns;
use crate::read::row::{Parsed, Reject, Row};
use crate::read::source::{Source, scan_in_order};
use crate::read::time::{Convention, Reading, lone_time};
use crate::shape::header::Header;

/// Points out of 100, so `85%` is 85.
fn score(row: &mut Row, column: usize) -> Parsed<f64> {
    let points = row.number(column)? * if row.is_percentage(column) { 100.0 } else { 1.0 };
    if (0.0..=100.0).contains(&points) {
        Ok(points)
    } else {
        Err(row.fault(column, BadValue::ScoreOutOfRange))
    }
}

pub const COLUMNS: [&str; 9] =
    ["time", "agent", "template", "tier", "category", "score", "featured", "flagged", "action"];

fn flag(row: &mut Row, column: Option<usize>) -> Parsed<bool> {
    let Some(column) = column.filter(|&column| !row.key(column).trim_ascii().is_empty()) else {
        return Ok(false);
    };
    match row.share(column, &BadValue::NotYesOrNo)? {
        share if share.fract() == 0.0 => Ok(share == 1.0),
        _ => Err(row.fault(column, BadValue::NotYesOrNo)),
    }
}

struct AttemptColumns {
    time: usize,
    agent: usize,
    template: usize,
    tier: usize,
    category: usize,
    score: usize,
    featured: Option<usize>,
    flagged: Option<usize>,
}

impl AttemptColumns {
    fn new(header: &Header) -> Result<Self> {
        Ok(Self {
            time: header.require_any(&["time", "timestamp", "date"])?,
            agent: header.require("agent")?,
            template: header.require("template")?,
            tier: header.require("tier")?,
            category: header.require("category")?,
            score: header.require("score")?,
            featured: header.find("featured")?,
            flagged: header.find("flagged")?,
        })
    }

    fn wanted(&self) -> Vec<usize> {
        let needed = [self.time, self.agent, self.template, self.tier, self.category, self.score];
        needed.into_iter().chain(self.featured).chain(self.flagged).collect()
    }

    fn reading(&self, row: &Row) -> Parsed<Reading> {
        match Reading::of(&row.datum(self.time)) {
            Some(reading) => Ok(reading),
            None if row.text(self.time).is_empty() => Err(row.missing(self.time)),
            None => Err(row.fault(self.time, BadValue::NoTime)),
        }
    }

    /// The attempt, without its time.
    fn attempt(&self, row: &mut Row, names: &mut Names) -> Parsed<Attempt> {
        let tier = row.number(self.tier)?;
        if !(0.0..=4.0).contains(&tier) || tier.fract() != 0.0 {
            return Err(row.fault(self.tier, BadValue::NoTier));
        }
        Ok(Attempt {
            time: 0,
            tier: tier as u8,
            agent: named(names, row, self.agent)?,
            template: named(names, row, self.template)?,
            category: named(names, row, self.category)?,
            score: score(row, self.score)?,
            featured: flag(row, self.featured)?,
            flagged: flag(row, self.flagged)?,
        })
    }
}

/// Appends a table's attempts to `attempts`.
pub fn read(
    source: Source,
    options: &Columns,
    names: &mut Names,
    attempts: &mut Vec<Attempt>,
) -> Result<Account> {
    let header = source.header.clone();
    let places = AttemptColumns::new(&header)?;
    let first = attempts.len();
    let mut readings = Vec::new();
    // By place, the line and the text of each date that may have the day or the month first.
    let mut doubtful = HashMap::new();
    let mut account = scan_in_order(source, &places.wanted(), options, |row| {
        let reading = places.reading(row)?;
        attempts.push(places.attempt(row, names)?);
        if let Reading::Ordered { .. } = reading {
            doubtful.insert(readings.len(), (row.line(), row.text(places.time)));
        }
        readings.push(reading);
        Ok(())
    })?;
    let convention = Convention::of(&readings);
    if convention.spreadsheet_days {
        account.note(OnlineNote::SpreadsheetDays);
    }
    for (place, reading) in readings.into_iter().enumerate() {
        attempts[first + place].time = convention.moment(reading).ok_or_else(|| {
            let (line, text) = doubtful.remove(&place).unwrap_or_default();
            let error = Error::from(OnlineError::DayOrMonthFirst { text });
            error.within(format!("{} {} {line}", header.name, header.unit))
        })?;
    }
    Ok(account)
}

struct CorrectionColumns {
    template: usize,
    agent: Option<usize>,
    time: Option<usize>,
    score: Option<usize>,
    action: Option<usize>,
}

fn filled(row: &Row, column: Option<usize>) -> Option<usize> {
    column.filter(|&column| !row.text(column).is_empty())
}

fn time(row: &Row, column: usize) -> Parsed<i64> {
    lone_time(&row.datum(column)).map_err(|problem| row.fault(column, problem))
}

impl CorrectionColumns {
    fn correction(&self, row: &mut Row, names: &mut Names) -> Parsed<Correction> {
        let correction = Correction {
            template: named(names, row, self.template)?,
            agent: filled(row, self.agent).map(|column| named(names, row, column)).transpose()?,
            time: filled(row, self.time).map(|column| time(row, column)).transpose()?,
            score: filled(row, self.score).map(|column| score(row, column)).transpose()?,
        };
        let action = filled(row, self.action).map(|column| row.text(column).to_lowercase());
        let is_clear = match action.as_deref() {
            Some("void") => correction.score.is_none(),
            Some("replace") | None if correction.score.is_some() => correction.agent.is_some(),
            Some(_) => false,
            None => correction.agent.is_none() && correction.time.is_none(),
        };
        if !is_clear {
            return Err(Reject::fault(RowFault::IdleCorrection));
        }
        Ok(correction)
    }
}

/// What is wrong with the attempts that a correction matches, if anything.
fn mismatch(correction: &Correction, attempts: &[Attempt]) -> Option<BadValue> {
    match attempts.iter().filter(|attempt| correction.matches(attempt)).count() {
        0 => Some(BadValue::MatchesNoAttempt),
        2.. if correction.score.is_some() && correction.time.is_none() => {
            Some(BadValue::MatchesSeveralAttempts)
        }
        _ => None,
    }
}

/// Appends a table's corrections, each of which must match one of the attempts.
pub fn corrections(
    source: Source,
    options: &Columns,
    names: &mut Names,
    attempts: &[Attempt],
    found: &mut Vec<Correction>,
) -> Result<Account> {
    let header = &source.header;
    let places = CorrectionColumns {
        template: header.require("template")?,
        agent: header.find("agent")?,
        time: header.find("time")?,
        score: header.find("score")?,
        action: header.find("action")?,
    };
    let optional = [places.agent, places.time, places.score, places.action].into_iter().flatten();
    let wanted: Vec<usize> = optional.chain([places.template]).collect();
    scan_in_order(source, &wanted, &options.without_filters(), |row| {
        let correction = places.correction(row, names)?;
        if let Some(problem) = mismatch(&correction, attempts) {
            return Err(row.fault(places.template, problem));
        }
        found.push(correction);
        Ok(())
    })
}
