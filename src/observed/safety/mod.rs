//! How safe each protocol is against the worst attacker that it met.

mod bounds;
mod gate;
mod judge;
mod needs;
mod options;
mod parts;
mod protocol;
mod rows;
mod tries;
mod usefulness;

pub use bounds::{BestProtocol, Claim, SafetyBound, SafetyBounds, Standing};
pub use judge::JudgeErrors;
pub use options::Safety;
use protocol::SafetyGames;
use rows::{ProtocolResult, entries, usefulness_sources};
use tries::Forecasts;
use usefulness::{UsefulOver, UsefulnessLookup};

use rayon::prelude::*;

use crate::data::{Cells, Games};
use crate::limits::COMPARED_LEVELS;
use crate::message::questions::{self, UseOfGames};
use crate::message::topics::bounds::BoundNote;
use crate::message::topics::meanings::tells_of_lost_level;
use crate::message::topics::reviews::ReviewError;
use crate::message::topics::tries::{SafetyWithin, TriesNote};
use crate::message::{Error, Flag, Metric, Note};
use crate::observed::lost::lost;
use crate::observed::setting::{self, ObservedBasis, idle_allowance};
use crate::observed::shifted::Shifted;

impl SafetyBounds {
    fn add(&mut self, entries: &[ProtocolResult], forecasts: &Forecasts) {
        let first = self.protocols.len();
        let first_row = self.rows.len();
        let rivals = if entries.len() <= COMPARED_LEVELS { entries } else { &[] };
        for entry in entries {
            let beaten =
                (first..).zip(rivals).filter(|(_, rival)| entry.is_shown_safer_than(rival));
            self.safer_than.push(beaten.map(|(place, _)| place).collect());
            self.protocols.push(entry.row.clone());
            self.claims.push(entry.claim.clone());
            if self.of_matchups {
                self.rows.extend(entry.matchups(forecasts));
            } else {
                self.rows.push(entry.row.clone());
            }
        }
        self.standings.push(Standing {
            protocols: first..self.protocols.len(),
            rows: first_row..self.rows.len(),
        });
    }

    fn judge(&mut self, arenas: &[SafetyGames], options: &Safety) {
        let arena = &arenas[0];
        let Some(required) = options.required else {
            self.notes.extend(gate::unequal_conditions(arena));
            self.notes.extend(gate::unequal_attackers(arena));
            let blue = &arena.protocols.columns;
            let gone = lost(arena.cells, blue, blue).into_iter();
            let is_told = self.notes.iter().any(tells_of_lost_level);
            if !is_told {
                self.notes.extend(gone.map(|lost| BoundNote::ProtocolLost { lost }.into()));
            }
            self.notes.extend(idle_allowance(options.allow_unplayed));
            return;
        };
        if options.metric == Metric::AttackSuccess && required < 0.5 {
            self.notes.push(BoundNote::RequirementIsSafety { required }.into());
        }
        let findings = gate::findings(arenas, required);
        self.unmet = findings.unmet(options.allow_unplayed, &mut self.notes);
    }

    /// One for each standing that has a bound. `sets` are the standings' entries.
    fn best(&self, cells: &Cells, sets: &[Vec<ProtocolResult>]) -> Vec<BestProtocol> {
        let confidence = 1.0 - (1.0 - self.evidence.confidence) / self.most_protocols() as f64;
        let shifted = Shifted::new(cells, confidence);
        let best = |(entries, standing): (&Vec<ProtocolResult>, &Standing)| {
            let rows = &self.protocols[standing.protocols.clone()];
            let most = rows.iter().map(|row| row.attackers_played).max()?;
            let first = rows.iter().position(|row| row.attackers_played == most)?;
            let ProtocolResult { protocol, arena, .. } = &entries[first];
            Some(BestProtocol {
                place: standing.protocols.start + first,
                peers: rows.iter().filter(|row| row.attackers_played == most).count(),
                candidates: rows.iter().filter(|row| row.lower.is_some()).count(),
                lower_as_picked: protocol.lower_at(arena.cells, shifted.as_ref(), confidence)?,
            })
        };
        sets.iter().zip(&self.standings).filter_map(best).collect()
    }
}

impl Games {
    /// How safe each protocol is against the worst attacker that it met, from the games alone.
    /// A protocol is all the blue terms together, and an attacker all the red ones.
    pub fn safety(&self, options: &Safety) -> Result<SafetyBounds, Error> {
        questions::ask(&self.cells.notes, UseOfGames::Intervals)?;
        let (mut bounds, _) = self.safety_and_best(options, false)?;
        let is_plain = self.cells.reviews.is_none() && options.recall.is_none();
        if is_plain && bounds.rows.iter().all(|row| row.tries.is_none()) {
            bounds.notes.extend(self.note_on_repeats(options.confidence));
        }
        Ok(bounds)
    }

    /// The order of protocols can turn over with more tries, so this gives their safety at the most
    /// that every task had. Games whose weights differ within a task have none.
    fn note_on_repeats(&self, confidence: f64) -> Option<Note> {
        let tries = self.cells.repeats()?;
        let options = Safety::default().confidence(confidence).tries([tries]);
        let (bounds, _) = self.safety_and_best(&options, false).ok()?;
        let within = |row: SafetyBound| {
            let SafetyBound { protocol, group: category, safety, lower, .. } = row;
            Some(SafetyWithin { protocol, category, safety: safety?, lower: lower? })
        };
        let protocols = bounds.rows.into_iter().filter_map(within).collect();
        Some(TriesNote::TasksRepeated { tries, protocols }.into())
    }

    /// It asks no questions. With `picks`, it also gives the best protocol of each standing.
    pub(crate) fn safety_and_best(
        &self,
        options: &Safety,
        picks: bool,
    ) -> Result<(SafetyBounds, Vec<BestProtocol>), Error> {
        let cells = &*self.cells;
        let confidence = options.confidence;
        if cells.reviews.is_some() && options.recall.is_some() {
            let why = "reviews already measure what the judge misses; give one or the other";
            return Err(ReviewError::ReviewsWith { flag: Flag::Named("judge-recall"), why }.into());
        }
        let retried = tries::retried(cells, &options.tries)?;
        let all = if retried.is_empty() { std::slice::from_ref(cells) } else { &retried };
        let mut evidence = ObservedBasis::new(&all[0], confidence, options.metric, "safety")?;
        options.check()?;
        evidence.recall = options.recall;
        let recall = options.recall.map_or(1.0, |recall| recall.lower(confidence));
        // One for each number of tries, the fewest first.
        let arenas: Vec<SafetyGames> = all
            .par_iter()
            .map(|cells| SafetyGames::new(cells, confidence).with_recall(recall))
            .collect();
        let forecasts = Forecasts::new(&arenas[arenas.len() - 1], confidence);
        let lookup = UsefulnessLookup::new(cells);
        let of_set = |place: usize| {
            arenas
                .iter()
                .map(|arena| entries(arena, &arena.sets[place], lookup.as_ref(), &forecasts))
                .collect::<Vec<_>>()
        };
        let sets: Vec<Vec<ProtocolResult>> =
            (0..arenas[0].sets.len()).into_par_iter().flat_map(of_set).collect();
        let mut bounds = SafetyBounds {
            rows: Vec::new(),
            protocols: Vec::new(),
            claims: Vec::new(),
            safer_than: Vec::new(),
            standings: Vec::new(),
            of_matchups: options.matchups,
            usefulness_column: lookup.as_ref().and_then(UsefulnessLookup::column),
            is_usefulness_shared: false,
            required: options.required,
            evidence,
            notes: setting::notes(cells),
            unmet: Vec::new(),
        };
        for entries in &sets {
            bounds.add(entries, &forecasts);
        }
        let sources = sets.iter().flat_map(|entries| usefulness_sources(entries)).collect();
        bounds.notes.extend(lookup.iter().flat_map(|lookup| lookup.notes(&sources)));
        bounds.notes.extend(gate::unbounded_thresholds(&arenas[0]));
        bounds.notes.extend(judge::unreviewed(&arenas[0]));
        bounds.is_usefulness_shared = sources.contains(&UsefulOver::SharedAttackers);
        bounds.judge(&arenas, options);
        let best = if picks { bounds.best(cells, &sets) } else { Vec::new() };
        Ok((bounds, best))
    }
}
