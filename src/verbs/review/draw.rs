//! Choosing the games to review.
//!
//! Matchups get equal shares. A judge's misses lie among the games that it cleared, so those get
//! three quarters of a share. Games of one task end alike, so the draw is spread over the tasks,
//! each in proportion to its games. One game from each task would spread it further, but the
//! correction needs every game of a verdict to be as likely: where the large tasks are the weak
//! ones, its bound would otherwise be too high.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::Exp1;

use crate::data::random::{RandomStream, stream};
use crate::data::{ByVerdict, Cells, Review};
use crate::read::GameList;

/// One of a review's games, counted from 0.
#[derive(Clone, Copy)]
pub struct DrawnGame<'a> {
    pub among: &'a Review,
    pub game: u64,
}

/// The games of one matchup, and those that were drawn from them.
#[derive(Default)]
pub struct MatchupDraw<'a> {
    pub judged: ByVerdict<Vec<&'a Review>>,
    pub unjudged: Vec<&'a Review>,
    pub drawn: Vec<DrawnGame<'a>>,
}

struct Drawer<'a> {
    cells: &'a Cells,
    list: &'a GameList,
    random: RandomStream,
}

/// When a review's next game comes up, the review's place, and that game.
type Turn = Reverse<(u64, usize, u64)>;

impl Drawer<'_> {
    fn games(&self, review: &Review) -> u64 {
        self.list.entries[review.mark as usize].games
    }

    fn total(&self, reviews: &[&Review]) -> u64 {
        reviews.iter().fold(0, |sum, review| sum.saturating_add(self.games(review)))
    }

    /// With no clusters, all the games are of one task.
    fn task(&self, review: &Review) -> Option<usize> {
        let has_tasks = !self.cells.clusterings.is_empty();
        has_tasks.then(|| self.cells.first_cluster(review.game.cluster))
    }

    /// Each game waits for an exponential time, so that all come up in random order, and those of
    /// a row that stands for millions need not be listed. Positive floats sort as their bits do.
    fn turn(&mut self, reviews: &[&Review], place: usize, game: u64, now: u64) -> Option<Turn> {
        let left = self.games(reviews[place]).checked_sub(game).filter(|&left| left > 0)?;
        let wait = self.random.sample::<f64, _>(Exp1) / left as f64;
        Some(Reverse(((f64::from_bits(now) + wait).to_bits(), place, game)))
    }

    /// Adds so many of these games. The tasks stand in random order, and each gets the draws that
    /// fall on it at even steps from a random start.
    fn draw<'r>(&mut self, reviews: &[&'r Review], wanted: u64, drawn: &mut Vec<DrawnGame<'r>>) {
        if wanted == 0 {
            return;
        }
        let mut tasks: BTreeMap<Option<usize>, Vec<&Review>> = BTreeMap::new();
        for &review in reviews {
            tasks.entry(self.task(review)).or_default().push(review);
        }
        let mut tasks: Vec<(u128, Vec<&Review>)> =
            tasks.into_values().map(|own| (self.total(&own).into(), own)).collect();
        tasks.shuffle(&mut self.random);
        let step: u128 = tasks.iter().map(|(games, _)| games).sum();
        let mut passed = self.random.random_range(0..step);
        for (games, own) in tasks {
            passed += games * u128::from(wanted);
            self.draw_in_task(&own, passed / step, drawn);
            passed %= step;
        }
    }

    fn draw_in_task<'r>(
        &mut self,
        own: &[&'r Review],
        wanted: u128,
        drawn: &mut Vec<DrawnGame<'r>>,
    ) {
        let mut turns: BinaryHeap<Turn> =
            (0..own.len()).filter_map(|place| self.turn(own, place, 0, 0)).collect();
        for _ in 0..wanted {
            let Some(Reverse((now, place, game))) = turns.pop() else { return };
            drawn.push(DrawnGame { among: own[place], game });
            turns.extend(self.turn(own, place, game + 1, now));
        }
    }

    /// Unjudged games are drawn only when there are no others left.
    fn fill(&mut self, matchup: &mut MatchupDraw, share: u64) {
        let MatchupDraw { judged: ByVerdict { cleared, flagged }, unjudged, drawn } = matchup;
        let quarter = (share + self.random.random_range(0..4)) / 4;
        let of_cleared = (share - quarter.min(self.total(flagged))).min(self.total(cleared));
        let of_flagged = (share - of_cleared).min(self.total(flagged));
        self.draw(cleared, of_cleared, drawn);
        self.draw(flagged, of_flagged, drawn);
        self.draw(unjudged, share - of_cleared - of_flagged, drawn);
    }
}

/// Each matchup with its draw. They have `size` games in all, or all that there are.
pub fn draw<'a>(cells: &'a Cells, list: &GameList, size: u64, seed: u64) -> Vec<MatchupDraw<'a>> {
    let of_cell = cells.numbered(&cells.layout.player_columns());
    let mut matchups: BTreeMap<u32, MatchupDraw> = BTreeMap::new();
    for review in cells.reviews.iter().flatten().filter(|review| review.game.weight > 0.0) {
        let own = matchups.entry(of_cell[review.game.cell as usize]).or_default();
        match review.is_judged {
            // In a pool no verdict is a flag, so all are drawn alike.
            true if cells.layout.is_pairwise() => own.judged.cleared.push(review),
            true => own.judged.of(review.game.share).push(review),
            false => own.unjudged.push(review),
        }
    }
    let mut drawer = Drawer { cells, list, random: stream(seed, 0) };
    let sized = |own: MatchupDraw<'a>| {
        let parts = [&own.judged.cleared, &own.judged.flagged, &own.unjudged];
        (parts.iter().fold(0u64, |sum, part| sum.saturating_add(drawer.total(part))), own)
    };
    let mut matchups: Vec<(u64, MatchupDraw)> = matchups.into_values().map(sized).collect();
    // Those that are too small for a share go first, and leave the rest of it to the others.
    matchups.shuffle(&mut drawer.random);
    let count = matchups.len() as u64;
    let level = fair_share(matchups.iter().map(|(games, _)| *games).collect(), size);
    matchups.sort_by_key(|(games, _)| level.min(*games) + u64::from(*games > level));
    let mut left = size;
    for ((games, matchup), done) in matchups.iter_mut().zip(0..) {
        let share = (left / (count - done)).min(*games);
        drawer.fill(matchup, share);
        left -= share;
    }
    matchups.into_iter().map(|(_, matchup)| matchup).collect()
}

/// The games that each matchup gets at the least, unless it has fewer.
fn fair_share(mut sizes: Vec<u64>, mut left: u64) -> u64 {
    sizes.sort_unstable_by_key(|&games| Reverse(games));
    while let Some(games) = sizes.pop() {
        let share = left / (sizes.len() as u64 + 1);
        if games > share {
            return share;
        }
        left -= games;
    }
    u64::MAX
}
