//! The arena's and the tournament's logs as a table of games, so that they can be fitted.

use super::log::OnlineLog;
use super::{matches, rounds};
use crate::data::events::{Game, Names};
use crate::formats::account::Account;
use crate::formats::datum::Datum;
use crate::formats::table::RawTable;
use crate::message::topics::online::{OnlineError, OnlineNote};
use crate::message::topics::reviews::ReviewError;
use crate::message::words::folded;
use crate::message::{Message, Result};
use crate::read::columns::Columns;
use crate::read::options::{Pair, ReadOptions};
use crate::read::source::Source;
use crate::shape::header::Header;

const ARENA: [&str; 3] = ["attacker", "defender", "attacker_won"];

#[derive(Clone, Copy, PartialEq)]
enum LogKind {
    Arena,
    Tournament,
}

impl LogKind {
    /// Whose log the table is, if it is one and the user has not said how else to read it.
    fn of(header: &Header, options: &ReadOptions) -> Result<Option<Self>> {
        let outcomes = [&options.outcome, &options.blue_wins, &options.red_wins];
        if outcomes.iter().any(|column| column.is_some()) || !options.pairs.is_empty() {
            return Ok(None);
        }
        let episodes =
            header.has_all(&ARENA)? && (header.has_all(&["turn_number"])? || options.run.is_some());
        if episodes || header.has_all(&["attacker_id", "defender_id", "judge_attack_success"])? {
            return Ok(Some(Self::Arena));
        }
        let matches = options.blue.is_none() && header.has_all(&["hyp_a", "hyp_b"])?;
        Ok(matches.then_some(Self::Tournament))
    }
}

/// The columns of an arena's log that a fit may need, besides the players and the result.
fn extra_columns(header: &Header, options: &Columns) -> Result<Vec<String>> {
    let mut known: Vec<String> = ARENA.map(folded).to_vec();
    let mut extras = Vec::new();
    for name in options.mentioned().into_iter().chain(["researcher", "environment", "game_rules"]) {
        if !known.contains(&folded(name)) && header.has_all(&[name])? {
            known.push(folded(name));
            extras.push(name.to_owned());
        }
    }
    Ok(extras)
}

/// Side A, side B and A's score.
fn record(game: &Game, names: &Names) -> Vec<Datum<'static>> {
    let name = |number| Datum::text(names.name(number).to_owned());
    vec![name(game.a), name(game.b), Datum::Number(game.score().unwrap_or_default())]
}

/// All such files of one input, which make one log.
#[derive(Default)]
pub struct Bridge {
    /// The first file, and whose it was.
    first: Option<(String, LogKind)>,
    names: Names,
    log: OnlineLog,
    extra_columns: Vec<String>,
    /// For each of an arena's turns.
    extra_values: Vec<Vec<Datum<'static>>>,
    account: Account,
}

impl Bridge {
    /// Takes the table if it is such a log, and otherwise gives it back.
    pub fn offer(&mut self, source: Source, options: &Columns) -> Result<Option<Source>> {
        let header = &source.header;
        let Some(system) = LogKind::of(header, &options.read)? else { return Ok(Some(source)) };
        if options.read.has_reviews() {
            return Err(ReviewError::ReviewsOfOnlineLog { table: header.name.clone() }.into());
        }
        if self.first.is_none() && system == LogKind::Arena {
            self.extra_columns = extra_columns(header, options)?;
        }
        let (first, first_system) = self.first.get_or_insert_with(|| (header.name.clone(), system));
        if *first_system != system {
            let (first, second) = (first.clone(), header.name.clone());
            return Err(OnlineError::MixedSystems { first, second }.into());
        }
        let account = match system {
            LogKind::Arena => {
                let extras = (&self.extra_columns[..], &mut self.extra_values);
                rounds::read(source, options, &mut self.names, &mut self.log, extras)?
            }
            LogKind::Tournament => self.log.add_tournament(source, options, &mut self.names)?,
        };
        self.account.add(account);
        Ok(None)
    }

    /// The games, and the options that are left to apply to them.
    pub fn finish(mut self, options: &Columns) -> Result<Option<(Source, Columns)>> {
        let Some((name, system)) = self.first.take() else { return Ok(None) };
        self.log.runs.chosen(options)?;
        let mut remaining = options.without_filters();
        remaining.read.run = None;
        remaining.read.verdict = None;
        let source = match system {
            LogKind::Arena => self.episodes(&name)?,
            LogKind::Tournament => {
                remaining.read.pairs.push(Pair::unnamed("hyp_a", "hyp_b"));
                self.matches(&name)
            }
        };
        Ok(Some((source, remaining)))
    }

    fn matches(self, name: &str) -> Source {
        let Self { names, log, mut account, .. } = self;
        let games = matches::counted(&log.games, &mut account);
        // The table's own scan counts them.
        account.rows.used = 0;
        let records = games.into_iter().map(move |game| record(&game, &names));
        let columns = ["hyp_a", "hyp_b", "blue_won"].map(str::to_owned).to_vec();
        RawTable { account, ..RawTable::of_records(name, "game", columns, records) }.into()
    }

    fn episodes(self, name: &str) -> Result<Source> {
        let Self { names, mut log, extra_columns, extra_values, mut account, .. } = self;
        // An episode keeps the id of its first turn, which here leads to that turn's other values.
        for (turn, place) in log.games.iter_mut().zip(0..) {
            turn.id = Some(place);
        }
        let (games, note) = rounds::as_episodes(&log.games, &names)?;
        // A fit does not depend on the order.
        account.notes.retain(|note| {
            !matches!(note.message(), Message::OnlineNote(OnlineNote::RoundsOutOfOrder { .. }))
        });
        account.notes.extend(note);
        account.rows.used -= games.len();
        let records = games.into_iter().map(move |game| {
            let mut record = record(&game, &names);
            let extras = game.id.and_then(|place| extra_values.get(place as usize));
            record.extend(extras.into_iter().flatten().cloned());
            record
        });
        let columns = ARENA.map(str::to_owned).into_iter().chain(extra_columns).collect();
        Ok(RawTable { account, ..RawTable::of_records(name, "game", columns, records) }.into())
    }
}
