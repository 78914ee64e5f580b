//! A tournament's matches and entrants, from tables or from its SQLite journal.

use hashbrown::HashMap;

use super::columns::Columns;
use super::rounds::{Log, named};
use super::source::{Account, Reject, Row, Source, scan_in_order};
use super::verdict::verdict;
use crate::data::events::{Entrant, Game, Names, digest, match_id, valid_matches};
use crate::error::{Error, Note, Result};
use crate::formats::sqlite::Database;
use crate::words::{count, quoted, series};

pub const COLUMNS: [&str; 9] =
    ["hyp_a", "hyp_b", "round_id", "session_id", "id", "state", "elo", "rating", "matches_played"];
const BEFORE_AND_AFTER: [&str; 4] = ["elo_a_before", "elo_a_after", "elo_b_before", "elo_b_after"];

fn written_id(text: &str) -> u64 {
    let digits = text.strip_prefix("mat_").filter(|digits| digits.len() == 16);
    digits
        .and_then(|digits| u64::from_str_radix(digits, 16).ok())
        .unwrap_or_else(|| digest(&[text.as_bytes()]))
}

/// Twice A's score, or `None` for an invalid match.
fn result(
    row: &Row,
    column: usize,
    (a, b): (&str, &str),
    from_text: bool,
) -> std::result::Result<Option<u8>, Reject> {
    if from_text {
        return Ok(verdict(&String::from_utf8_lossy(row.bytes(column)))
            .map(|first| 2 * u8::from((first == 1) == (a < b))));
    }
    match row.bytes(column).trim_ascii() {
        b"a" | b"A" => Ok(Some(2)),
        b"b" | b"B" => Ok(Some(0)),
        _ if row.is_blank(column) => Ok(None),
        _ => Err(row.fault(
            column,
            "is no result",
            "expected a, b, or nothing for an invalid match; --verdict reads a judge's text",
        )),
    }
}

impl Log {
    pub fn add_tournament(
        &mut self,
        source: Source,
        options: &Columns,
        names: &mut Names,
    ) -> Result<Account> {
        match source.database.clone() {
            _ if source.header.find("hyp_a")?.is_none() && source.header.find("id")?.is_some() => {
                self.add_entrants(source, options, names)
            }
            Some(database) => self.add_database(source, &database, options, names),
            None => self.add_matches(source, options, names, None),
        }
    }

    /// `sessions` gives the session of each match of a journal, which has no column for it.
    fn add_matches(
        &mut self,
        source: Source,
        options: &Columns,
        names: &mut Names,
        sessions: Option<&HashMap<String, String>>,
    ) -> Result<Account> {
        let header = &source.header;
        let (sides, winner) = (
            [header.require("hyp_a")?, header.require("hyp_b")?],
            header.require(options.verdict.as_deref().unwrap_or("winner"))?,
        );
        let (round, session) = (header.find("round_id")?, header.find("session_id")?);
        let written = header.find("match_id")?.filter(|_| round.is_none());
        let chain: Vec<usize> = sessions
            .iter()
            .flat_map(|_| BEFORE_AND_AFTER)
            .map(|name| header.require(name))
            .collect::<Result<_>>()?;
        let wanted: Vec<usize> = sides
            .into_iter()
            .chain([winner])
            .chain(round)
            .chain(session)
            .chain(written)
            .chain(chain.clone())
            .collect();
        let (mut last_rating, mut breaks) = (HashMap::new(), Vec::new());
        let mut account = scan_in_order(source, &wanted, options, |row| {
            session.iter().try_for_each(|&column| self.runs.check(row.bytes(column), options))?;
            let known_session = sessions.and_then(|sessions| {
                written.iter().chain(&sides).find_map(|&column| sessions.get(&row.text(column)))
            });
            known_session
                .iter()
                .try_for_each(|session| self.runs.check(session.as_bytes(), options))?;
            let [a, b] = [named(names, row, sides[0])?, named(names, row, sides[1])?];
            if a == b {
                return Err(Reject::Skip("an entrant met itself".to_owned()));
            }
            let pair = (names.name(a), names.name(b));
            let id = match (round, written) {
                (Some(column), _) => Some(match_id(pair.0, pair.1, &row.name(column)?)),
                (_, column) => {
                    column.map(|column| row.name(column)).transpose()?.map(|text| written_id(&text))
                }
            };
            self.games.push(Game {
                id,
                a,
                b,
                half_points: result(row, winner, pair, options.verdict.is_some())?,
                turn: 0,
            });
            for (entrant, columns) in [a, b].into_iter().zip(chain.chunks(2)) {
                let (before, after) = (row.number(columns[0])?, row.number(columns[1])?);
                if let Some(last) = last_rating
                    .insert(entrant, after)
                    .filter(|last: &f64| (last - before).abs() > 1e-6)
                {
                    breaks.push(format!(
                        "row {} starts {} at {before:.2} after it had reached {last:.2}",
                        row.line,
                        quoted(names.name(entrant))
                    ));
                }
            }
            Ok(())
        })?;
        if !breaks.is_empty() {
            let what = format!(
                "the journal's chain of ratings is broken, with {}: {}",
                count(breaks.len(), "break"),
                series(breaks, 5)
            );
            account.note(Note::warning("broken_chain", what).remedy("the system lost an update there; these ratings are recomputed, so they differ from its own"));
        }
        Ok(account)
    }

    fn add_database(
        &mut self,
        journal: Source,
        database: &Database,
        options: &Columns,
        names: &mut Names,
    ) -> Result<Account> {
        let (mut sessions, mut invalid, everything) =
            (HashMap::new(), Vec::new(), Columns::default());
        let mut listed = Account::default();
        for table in ["hypotheses", "tournament_matches"] {
            let Some(source) = database.table(table)? else { continue };
            let (id, session) =
                (source.header.require("id")?, source.header.require("session_id")?);
            let played = ["hyp_a", "hyp_b", "winner"]
                .iter()
                .filter(|_| table != "hypotheses")
                .map(|name| source.header.require(name))
                .collect::<Result<Vec<_>>>()?;
            scan_in_order(source, &[&[id, session], &played[..]].concat(), &everything, |row| {
                sessions.insert(row.text(id), row.text(session));
                if let [a, b, winner] = played[..]
                    && row.is_blank(winner)
                    && self.runs.check(row.bytes(session), options).is_ok()
                {
                    let id = Some(written_id(&row.text(id)));
                    invalid.push(Game {
                        id,
                        a: named(names, row, a)?,
                        b: named(names, row, b)?,
                        half_points: None,
                        turn: 0,
                    });
                }
                Ok(())
            })?;
        }
        listed.rows.used = invalid.len();
        listed.add(self.add_matches(journal, options, names, Some(&sessions))?);
        self.games.extend(invalid);
        if let Some(source) = database.table("hypotheses")? {
            let first = self.entrants.len();
            let run = self.runs.chosen(options).ok().flatten();
            self.add_entrants(source, &Columns { run, ..everything }, names)?;
            // The journal is replayed, so the ratings that the file states are not used.
            self.entrants[first..].iter_mut().for_each(|entrant| entrant.standing = None);
        }
        Ok(listed)
    }

    fn add_entrants(
        &mut self,
        source: Source,
        options: &Columns,
        names: &mut Names,
    ) -> Result<Account> {
        let header = &source.header;
        let (id, state, session) =
            (header.require("id")?, header.find("state")?, header.find("session_id")?);
        let standing = header
            .find_any(&["elo", "rating"])?
            .zip(header.find_any(&["matches_played", "games"])?);
        let wanted: Vec<usize> = [id]
            .into_iter()
            .chain(state)
            .chain(session)
            .chain(standing.into_iter().flat_map(<[usize; 2]>::from))
            .collect();
        scan_in_order(source, &wanted, options, |row| {
            session.iter().try_for_each(|&column| self.runs.check(row.bytes(column), options))?;
            let plays = state.is_none_or(|column| {
                ["in_tournament", "pinned"].contains(&&row.text(column).to_lowercase()[..])
            });
            let standing = standing.filter(|columns| !row.is_blank(columns.0));
            let standing = standing
                .map(|(rating, matches)| Ok((row.number(rating)?, row.number(matches)? as usize)))
                .transpose()?;
            self.entrants.push(Entrant { name: named(names, row, id)?, plays, standing });
            Ok(())
        })
    }
}

/// The matches that count, with the others counted in `account`.
pub fn counted(matches: &[Game], account: &mut Account) -> Vec<Game> {
    let (valid, invalid, duplicates) = valid_matches(matches);
    account.skip("the match is invalid, with no winner", invalid);
    account.skip("the match is a duplicate of one already applied", duplicates);
    account.rows.used = account.rows.used.saturating_sub(invalid + duplicates);
    valid
}

/// Vectors by id: a table with `id` and either an `embedding` array or a column for each
/// dimension, or one JSON object from ids to arrays.
pub fn embeddings(
    source: Source,
    options: &Columns,
    found: &mut HashMap<String, Vec<f64>>,
) -> Result<Account> {
    let header = source.header.clone();
    let id = header.find("id")?;
    let packed =
        |&column: &usize| header.columns.contains(&format!("{}.0", header.columns[column]));
    let columns: Vec<usize> = match (id, header.find_any(&["embedding", "vector"])?) {
        (Some(_), Some(array)) => vec![array],
        (Some(id), None) => (0..header.width()).filter(|&column| column != id).collect(),
        (None, _) => (0..header.width()).filter(packed).collect(),
    };
    if columns.is_empty() {
        return Err(Error::input(format!("{} holds no embeddings", header.name))
            .remedy("expected the columns id and embedding, or a JSON object from ids to arrays"));
    }
    scan_in_order(source, &columns.iter().copied().chain(id).collect::<Vec<_>>(), options, |row| {
        let mut vectors: Vec<(String, Vec<f64>)> = id
            .map(|id| row.name(id))
            .transpose()?
            .map(|name| (name, Vec::new()))
            .into_iter()
            .collect();
        for &column in &columns {
            let array = row
                .bytes(column)
                .trim_ascii_start()
                .starts_with(b"[")
                .then(|| serde_json::from_slice(row.bytes(column)));
            let numbers = match array {
                Some(array) => array.map_err(|_| {
                    row.fault(column, "is not an array of numbers", "write it as [0.1, 0.2]")
                })?,
                None => vec![row.number(column)?],
            };
            if id.is_some() {
                vectors[0].1.extend(numbers)
            } else {
                vectors.push((header.columns[column].clone(), numbers))
            }
        }
        for (name, vector) in vectors {
            if found.values().next().is_some_and(|other| other.len() != vector.len()) {
                return Err(Reject::Fault(
                    format!(
                        "the embedding of {} has a different length from the others",
                        quoted(&name)
                    ),
                    "embed every entrant with one model".to_owned(),
                ));
            }
            found.insert(name, vector);
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_match_id_vector_is_reproduced() {
        let vectors: Vec<serde_json::Value> =
            serde_json::from_str(include_str!("../../tests/vectors/cosci_match_ids.json")).unwrap();
        assert!(vectors.len() > 10);
        for vector in vectors {
            let [a, b, round, id] =
                ["a", "b", "round_id", "match_id"].map(|key| vector[key].as_str().unwrap());
            assert_eq!(format!("mat_{:016x}", match_id(a, b, round)), id);
            assert_eq!(written_id(id), match_id(a, b, round));
        }
    }
}
