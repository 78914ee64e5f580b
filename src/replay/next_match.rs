//! The match that a tournament should play next.

use hashbrown::HashMap;
use rand::RngExt;

use super::standings::Standings;
use crate::data::clean;
use crate::data::random::stream;
use crate::ledger::Ledger;
use crate::message::topics::online::{OnlineError, OnlineNote};
use crate::message::{Note, Result};
use crate::online::pairing::{Bucket, Buckets, Contender, Mode, PoolPair, cosine, nearest};
use crate::online::pools::Member;
use crate::online::system::System;
use crate::online::tournament::Rules;
use crate::read::{Columns, Input, matches};

/// How to choose the match.
pub struct Pairing {
    /// The entrant that must play.
    pub focus: Option<String>,
    pub embeddings: Option<Embeddings>,
    pub seed: Option<u64>,
}

pub struct NextMatch<'a> {
    pub a: Contender<'a>,
    pub b: Contender<'a>,
    pub mode: Mode,
    pub bucket: Bucket,
    pub notes: Vec<Note>,
}

type Embeddings = HashMap<String, Vec<f64>>;

/// Adds to `notes` what the tables have to say, with any questions.
pub fn read_embeddings(tables: Input, notes: &mut Vec<Note>) -> Result<Embeddings> {
    let columns = Columns::default();
    let mut embeddings = Embeddings::new();
    let of_files = tables.read(&columns, &["id", "embedding"], |source| {
        notes.extend(matches::embeddings(source, &columns, &mut embeddings)?.notes);
        Ok(())
    })?;
    notes.extend(of_files);
    Ok(embeddings)
}

fn missing_embeddings(pool: &[Contender], embeddings: &Embeddings) -> Option<Note> {
    let ids = pool.iter().map(|candidate| candidate.id);
    let entrants: Vec<String> =
        ids.filter(|id| !embeddings.contains_key(*id)).map(str::to_owned).collect();
    (!entrants.is_empty()).then(|| OnlineNote::NoEmbedding { entrants }.into())
}

fn place_of_focus(pool: &[Contender], focus: &str) -> Result<usize> {
    let name = clean(focus.as_bytes());
    pool.iter().position(|candidate| candidate.id == name).ok_or_else(|| {
        let known = pool.iter().map(|candidate| candidate.id.to_owned()).collect();
        OnlineError::FocusCannotPlay { name, known }.into()
    })
}

impl Standings {
    /// Those who may be paired, from the best down.
    fn candidates(&self) -> Vec<Contender<'_>> {
        let listed: HashMap<u32, _> =
            self.entrants.iter().map(|entrant| (entrant.name, entrant)).collect();
        let mut pool = Vec::new();
        for Member { player, record } in self.ranked() {
            let entrant = listed.get(&player.name);
            if entrant.is_some_and(|entrant| !entrant.plays) {
                continue;
            }
            let stated =
                entrant.and_then(|entrant| entrant.standing).filter(|_| record.games() == 0);
            let (rating, matches) = stated.unwrap_or((record.rating, record.games()));
            pool.push(Contender { id: self.name(player.name), rating, matches });
        }
        pool.sort_by(|a, b| b.rating.total_cmp(&a.rating));
        pool
    }

    fn draw_pair(
        &self,
        rules: &Rules,
        pool: &[Contender],
        embeddings: Option<&Embeddings>,
        seed: u64,
    ) -> (Bucket, PoolPair) {
        let vectors: Vec<_> = pool.iter().map(|candidate| embeddings?.get(candidate.id)).collect();
        let similarity =
            |PoolPair { a, b }| vectors[a].zip(vectors[b]).map_or(0.0, |(a, b)| cosine(a, b));
        let mut random = stream(seed, self.games.len());
        let (bucket, offer) = Buckets::new(rules).offer(pool, random.random(), similarity);
        (bucket, offer.choose(&mut random))
    }

    pub(crate) fn choose_match(&self, pairing: Pairing) -> Result<NextMatch<'_>> {
        self.require_system(System::Tournament, "pairing")?;
        let rules = self.tournament_rules();
        if rules.p_new.peek() + rules.p_close.peek() > 1.0 + 1e-9 {
            return Err(OnlineError::ChancesAboveOne.into());
        }
        let mut ledger = Ledger::default();
        ledger.give_if(pairing.embeddings.is_some(), "--embeddings");
        ledger.give_if(pairing.seed.is_some(), "--seed");
        let embeddings = pairing.embeddings;
        let pool = self.candidates();
        let focus = pairing.focus.map(|focus| place_of_focus(&pool, &focus)).transpose()?;
        if pool.len() < 2 {
            return Err(OnlineError::TooFewEntrants.into());
        }
        let (bucket, pair) = match focus.and_then(|focus| nearest(&pool, focus, 0..pool.len())) {
            Some(pair) => (Bucket::Focus, pair),
            None => {
                ledger.mark("--embeddings");
                ledger.mark("--seed");
                self.draw_pair(&rules, &pool, embeddings.as_ref(), pairing.seed.unwrap_or(0))
            }
        };
        let missing = embeddings.and_then(|known| missing_embeddings(&pool, &known));
        let notes = missing.into_iter().chain(ledger.unused()).collect();
        let (a, b) = (pool[pair.a], pool[pair.b]);
        Ok(NextMatch { a, b, mode: Mode::of(&rules, &a, &b), bucket, notes })
    }
}
