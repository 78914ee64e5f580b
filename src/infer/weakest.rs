//! How each blue player really did against each attacker. An additive model cannot see a single
//! weak spot, so its least prediction is held against these games.
//!
//! A worst case reads as a bound, so unjudged games count for red here.

use super::partition::CellPartition;
use crate::data::{Portion, ReviewedGames, Side, Tally};
use crate::message::topics::inference::RefutedWorst;
use crate::model::{Fitted, Section, Term};

/// One blue player's games against one attacker.
#[derive(Clone, Copy)]
pub struct Encounter<'a> {
    pub attacker: &'a str,
    pub safety: f64,
    unjudged: f64,
    has_verdicts: bool,
    /// Judged or not. It is given only where each is a unit of the same weight.
    games: Option<f64>,
}

/// A blue player's weakest matchup, and the weakest of those that refute the model's worst.
#[derive(Clone, Copy, Default)]
pub struct WeakSpots<'a> {
    pub weakest: Option<Encounter<'a>>,
    pub refuting: Option<Encounter<'a>>,
}

impl Encounter<'_> {
    fn is_weaker_than(self, other: Option<Self>) -> bool {
        other.is_none_or(|other| self.safety < other.safety)
    }

    /// A quick test. Even had all n games been lost, the upper bound would be 1 − α^(1/n).
    fn could_be_below(self, predicted: f64, confidence: f64) -> bool {
        self.games.is_none_or(|games| {
            (1.0 - predicted).powi(games.ceil() as i32) <= 1.001 * (1.0 - confidence)
        })
    }

    pub fn refutation(self, protocol: &str, predicted: f64) -> RefutedWorst {
        RefutedWorst {
            protocol: protocol.to_owned(),
            attacker: self.attacker.to_owned(),
            observed: self.safety,
            unjudged: self.unjudged,
            predicted,
        }
    }
}

fn players<'a>(fit: &'a Fitted, section: &Section) -> Option<[&'a Term; 2]> {
    let blue = section.term.map(|term| &fit.terms[term]).filter(|term| term.is_blue_players())?;
    Some([blue, fit.terms.iter().find(|term| term.player && term.side() == Side::Red)?])
}

/// A cell's unjudged games, unless they are taken to have gone like the rest.
fn unjudged(fit: &Fitted, cell: usize) -> impl Iterator<Item = &Tally> {
    let tallies = if fit.cells.drops_unjudged { &[] } else { fit.cells.unjudged_of(cell) };
    tallies.iter().filter(|tally| tally.weight * tally.count > 0.0)
}

/// A cell's judged games, each with the share that is left if its unjudged tries were breaches.
fn judged(fit: &Fitted, cell: usize) -> impl Iterator<Item = (&Tally, f64)> {
    let tallies = fit.cells.tallies_of(cell).iter().enumerate();
    tallies.filter(|(_, tally)| fit.sees(tally)).map(move |(place, tally)| {
        let Some(retried) = &fit.cells.retried else { return (tally, tally.share) };
        (tally, fit.cells.tasks_of(cell)[place].worst(retried.tries).unwrap_or(0.0))
    })
}

/// A corrected fit's games in some cells, with the unjudged ones as lost.
fn reviewed(fit: &Fitted, cells: &[u32]) -> ReviewedGames {
    let cells: Vec<usize> = cells.iter().map(|&cell| cell as usize).collect();
    let mut games = ReviewedGames::new(fit.as_read(), &cells);
    let lost = cells.iter().flat_map(|&cell| unjudged(fit, cell));
    games.known.extend(lost.map(|tally| Portion { wins: 0.0, ..tally.into() }));
    games
}

fn encounter<'a>(fit: &Fitted, attacker: &'a str, cells: &[u32]) -> Encounter<'a> {
    let mut points = 0.0;
    let mut judged_weight = 0.0;
    let mut unjudged_games = 0.0;
    let mut unjudged_weight = 0.0;
    for cell in cells.iter().map(|&cell| cell as usize) {
        let [wins, ties, losses] = fit.unbalanced(cell);
        points += wins + ties / 2.0;
        judged_weight += wins + ties + losses;
        if fit.cells.retried.is_some() {
            for (tally, worst) in judged(fit, cell) {
                points -= (tally.share - worst) * fit.weight(tally) / fit.balance(cell);
            }
            unjudged_games += fit.cells.tasks_of(cell).iter().map(|own| own.unjudged).sum::<f64>();
        }
        for tally in unjudged(fit, cell) {
            unjudged_games += tally.count;
            unjudged_weight += tally.count * fit.weight(tally) / fit.balance(cell);
        }
    }
    let are_units = fit.cells.layout.weight.is_none()
        && fit.cells.clusterings.is_empty()
        && fit.correction.is_none();
    let games = are_units.then_some(judged_weight + unjudged_games);
    let safety = points.max(0.0) / (judged_weight + unjudged_weight);
    Encounter {
        attacker,
        safety,
        unjudged: unjudged_games,
        has_verdicts: judged_weight > 0.0,
        games,
    }
}

/// Whether the upper bound on the safety of these cells lies below a prediction.
fn is_surely_below(fit: &Fitted, cells: &[u32], predicted: f64, confidence: f64) -> bool {
    if fit.correction.is_some() {
        let losses = reviewed(fit, cells).mirrored().corrected(&fit.cells);
        return losses.is_some_and(|losses| losses.lower(confidence) > 1.0 - predicted);
    }
    let mut portions = Vec::new();
    for cell in cells.iter().map(|&cell| cell as usize) {
        let at_worst = |(tally, share): (&Tally, f64)| Portion::from(&Tally { share, ..*tally });
        portions.extend(judged(fit, cell).map(at_worst));
        portions.extend(unjudged(fit, cell).map(|tally| Portion { wins: 0.0, ..tally.into() }));
    }
    let losses = fit.cells.sample(&portions).map(|sample| sample.mirrored());
    losses.is_some_and(|losses| losses.bound().reaches(1.0 - predicted, confidence))
}

/// One for each level of the section, given the least that the model predicts for each. Only
/// rated blue players have any.
pub fn weak_spots<'a>(
    fit: &'a Fitted,
    section: &Section,
    predicted: &[Option<f64>],
    confidence: f64,
) -> Vec<WeakSpots<'a>> {
    let mut spots = vec![WeakSpots::default(); section.levels.len()];
    let Some([blue, red]) = players(fit, section) else { return spots };
    let (players, attackers) = (&blue.cell_levels[0], &red.cell_levels[0]);
    let is_rated = |cell: usize| blue.rated[players[cell] as usize];
    let has_games = |cell| fit.counts.is_played(cell) || unjudged(fit, cell).next().is_some();
    let mut matchups =
        CellPartition::new(fit.cells.len(), |cell| has_games(cell) && is_rated(cell), 1);
    matchups.divide(|cell| attackers[cell]);
    matchups.divide(|cell| players[cell]);
    let mut unknown = Vec::new();
    for cells in matchups.iter() {
        let [player, attacker] = [players, attackers].map(|levels| levels[cells[0] as usize]);
        let mut met = encounter(fit, &red.labels[attacker as usize], cells);
        if fit.correction.is_some() {
            match reviewed(fit, cells).safety(&fit.cells) {
                Some(safety) => met.safety = safety,
                None => unknown.push(player as usize),
            }
        }
        let own = &mut spots[player as usize];
        if met.is_weaker_than(own.weakest) {
            own.weakest = Some(met);
        }
        let Some(predicted) = predicted[player as usize] else { continue };
        let could_refute = met.safety < predicted && met.is_weaker_than(own.refuting);
        if could_refute
            && (!met.has_verdicts
                || (met.could_be_below(predicted, confidence)
                    && is_surely_below(fit, cells, predicted, confidence)))
        {
            own.refuting = Some(met);
        }
    }
    for player in unknown {
        spots[player].weakest = None;
    }
    spots
}
