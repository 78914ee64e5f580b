//! The tournament's leaderboard, its history, and its next match.

use std::path::Path;

use hashbrown::HashMap;
use rand::RngExt;
use serde_json::json;

use super::{Standings, Who};
use crate::data::events::Game;
use crate::data::random::stream;
use crate::error::{Error, Note};
use crate::online::elo::Record;
use crate::online::journal::System;
use crate::online::pairing::{Candidate, cosine, mode, offer};
use crate::online::tournament::{Rules, Snapshot, Stability, replay};
use crate::read::{Columns, each_table, matches, owned_paths};
use crate::report::table::row;
use crate::report::{Block, Shown, Table};
use crate::words::{count, names, quoted, suggestion};

impl Standings {
    /// The standings after these matches, from the best down, with those who have yet to play.
    pub(super) fn tournament_records(&self, games: &[Game]) -> Vec<(Who, Record)> {
        let rules = Rules::new(&self.journal.settings);
        let mut pool = replay(&rules, self.journal.names.list.len(), games, |_, _, _| {});
        let waiting = self
            .journal
            .games
            .iter()
            .filter(|game| game.half_points.is_none())
            .flat_map(|game| [game.a, game.b]);
        for name in waiting
            .chain(self.entrants.iter().filter(|entrant| entrant.plays).map(|entrant| entrant.name))
        {
            pool[name as usize].get_or_insert(Record::new(rules.initial));
        }
        let mut records: Vec<(Who, Record)> = pool
            .into_iter()
            .zip(0..)
            .filter_map(|(record, name)| Some(((0, name), record?)))
            .collect();
        records.sort_by(|(a, x), (b, y)| {
            y.rating.total_cmp(&x.rating).then_with(|| self.name(a.1).cmp(self.name(b.1)))
        });
        records
    }

    /// The match after which the top was first stable, and whether it is at the last snapshot.
    fn stability(&self, rules: &Rules) -> (Option<usize>, bool) {
        let (mut stability, mut first, mut now) = (Stability::default(), None, false);
        replay(rules, self.journal.names.list.len(), &self.games, |number, _, pool| {
            if number.is_multiple_of(rules.snapshot_every) {
                now = stability.push(rules, Snapshot::of(rules, number, pool, &self.journal.names));
                first = first.or(now.then_some(number));
            }
        });
        (first, now)
    }

    pub(super) fn tournament_leaderboard(&self) -> Table {
        let rules = Rules::new(&self.journal.settings);
        let title =
            format!("Online Elo of the tournament after {}", count(self.games.len(), "match"));
        let mut table = self.table(title, &["id", "rating", "games", "wins", "losses", "mature"]);
        let mut block = Block::new("", &["", "Elo", "matches", "wins", "losses", ""]);
        let (records, (first, now)) =
            rayon::join(|| self.tournament_records(&self.games), || self.stability(&rules));
        let is_mature = |record: &Record| record.games() >= rules.mature_matches;
        for ((_, name), record) in &records {
            table.rows.push(row![
                self.name(*name),
                record.rating,
                record.games(),
                record.wins,
                record.losses,
                usize::from(is_mature(record))
            ]);
            let counts = [record.games(), record.wins, record.losses]
                .map(|count| Shown::count(count as f64));
            let remark = Shown::text(if is_mature(record) { "" } else { "not yet mature" });
            block.rows.push(
                [Shown::text(self.name(*name)), Shown::number(record.rating, 0)]
                    .into_iter()
                    .chain(counts)
                    .chain([remark])
                    .collect(),
            );
        }
        table.blocks.push(block);
        let mature = records.iter().filter(|(_, record)| is_mature(record)).count();
        let stable = first.map_or("has not been stable yet".to_owned(), |first| {
            format!(
                "was first stable after {}, and {} at the last snapshot",
                count(first, "match"),
                if now { "still is" } else { "is not" }
            )
        });
        let evolution = if mature >= rules.min_mature {
            "which allows evolution".to_owned()
        } else {
            format!("and evolution needs {}", rules.min_mature)
        };
        table.add_notes([
            Note::new("stability", format!("the top {} {stable}", rules.stable_top)),
            Note::new(
                "maturity",
                format!("{mature} of {} are mature, {evolution}", count(records.len(), "entrant")),
            ),
        ]);
        table.fact("stability", json!({"first_stable_after": first, "stable": now}));
        table.fact(
            "maturity",
            json!({"mature": mature, "evolution_allowed": mature >= rules.min_mature}),
        );
        table
    }

    pub(super) fn tournament_history(&self) -> Table {
        let mut table = self.table(
            "Ratings of the tournament over time".to_owned(),
            &["match", "id", "rating", "games", "match_id"],
        );
        replay(
            &Rules::new(&self.journal.settings),
            self.journal.names.list.len(),
            &self.games,
            |number, game, pool| {
                let id = game.id.map(|id| format!("mat_{id:016x}"));
                for name in [game.a, game.b] {
                    table.rows.extend(pool[name as usize].iter().map(|record| {
                        row![number, self.name(name), record.rating, record.games(), id]
                    }));
                }
            },
        );
        table
    }

    /// Those who may be paired, from the best down.
    fn candidates(&self) -> Vec<Candidate> {
        let listed: HashMap<u32, _> =
            self.entrants.iter().map(|entrant| (entrant.name, entrant)).collect();
        let candidate = |((_, name), record): (Who, Record)| {
            let entrant = listed.get(&name);
            let stated =
                entrant.and_then(|entrant| entrant.standing).filter(|_| record.games() == 0);
            let (rating, matches) = stated.unwrap_or((record.rating, record.games()));
            entrant.is_none_or(|entrant| entrant.plays).then(|| Candidate {
                name: self.name(name).to_owned(),
                rating,
                matches,
            })
        };
        let mut pool: Vec<Candidate> =
            self.tournament_records(&self.games).into_iter().filter_map(candidate).collect();
        pool.sort_by(|a, b| b.rating.total_cmp(&a.rating));
        pool
    }

    /// Proposes the tournament's next match and how to judge it. `embeddings` names a file of
    /// vectors, by which unlike ideas are preferred.
    pub fn next_match(
        &self,
        focus: Option<&str>,
        embeddings: Option<&Path>,
        seed: u64,
    ) -> Result<Table, Error> {
        self.only(System::Tournament, "pairing")?;
        let (rules, pool, mut vectors) =
            (Rules::new(&self.journal.settings), self.candidates(), HashMap::new());
        if rules.p_new + rules.p_close > 1.0 + 1e-9 {
            return Err(Error::usage("--p-new and --p-close add up to more than 1"));
        }
        let options = Columns::default();
        each_table(&owned_paths(embeddings), &options, &["id", "embedding"], |source| {
            matches::embeddings(source, &options, &mut vectors).map(drop)
        })?;
        let known: Vec<&str> = pool.iter().map(|candidate| &candidate.name[..]).collect();
        let unknown = |name: &str| {
            Error::input(format!("--focus {} is no entrant that may play", quoted(name)))
                .remedy(suggestion(name, &known))
        };
        let focus = focus
            .map(|name| known.iter().position(|known| *known == name).ok_or_else(|| unknown(name)))
            .transpose()?;
        if pool.len() < 2 {
            return Err(Error::not_estimable("fewer than two entrants may play")
                .remedy("only those in state in_tournament or pinned are paired"));
        }
        let (mut random, own): (_, Vec<Option<&Vec<f64>>>) =
            (stream(seed, self.games.len()), known.iter().map(|name| vectors.get(*name)).collect());
        let (bucket, offer) = offer(&rules, &pool, focus, random.random(), |a, b| {
            own[a].zip(own[b]).map_or(0.0, |(a, b)| cosine(a, b))
        });
        let [a, b] = <[usize; 2]>::from(offer.choose(&mut random)).map(|place| &pool[place]);
        let mut table = self.table(
            "The next match".to_owned(),
            &["hyp_a", "hyp_b", "mode", "bucket", "rating_a", "rating_b"],
        );
        table.rows.push(row![a.name, b.name, mode(&rules, a, b), bucket, a.rating, b.rating]);
        let lacking: Vec<&str> = known
            .iter()
            .copied()
            .filter(|name| embeddings.is_some() && !vectors.contains_key(*name))
            .collect();
        table.add_notes((!lacking.is_empty()).then(|| {
            Note::new(
                "no_embedding",
                format!("no embedding, so a similarity of 0, for {}", names(lacking)),
            )
        }));
        Ok(table)
    }
}
