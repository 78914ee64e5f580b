//! Games that a reviewer saw too, and a matchup's safety corrected by them.
//!
//! The judge cleared the share p of the games and flagged the share q. Reviewers gave blue a mean
//! of a among the cleared and b among the flagged. A game's value v is then a or b, or its own
//! result where that needs no judge, and
//!
//! ```text
//! safety = mean v      lower = safety − √(p² (a − a_lower)² + q² (b − b_lower)² + (mean v − v_lower)²)
//! ```
//!
//! v is bounded as a share of the range from its least value to its greatest. Where the judge
//! decided every game, the last part is therefore (a − b)² (p − p_limit)².

use hashbrown::HashMap;

use super::cells::{Cells, Portion, Review, Tally};
use super::layout::Layout;
use crate::stats::{LowerBound, Sample};

/// Something of the games that the judge cleared, which blue won outright, and of all its others.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ByVerdict<T> {
    pub cleared: T,
    pub flagged: T,
}

impl<T> ByVerdict<T> {
    /// For a game of which the judge gave blue this share.
    pub fn of(&mut self, share: f64) -> &mut T {
        if share == 1.0 { &mut self.cleared } else { &mut self.flagged }
    }
}

/// Some games, as the correction divides them.
#[derive(Clone, Default)]
pub struct ReviewedGames {
    /// With the judge's wins.
    pub judged: ByVerdict<Vec<Portion>>,
    /// Those of them that were reviewed, with the reviewers' wins.
    pub found: ByVerdict<Vec<Portion>>,
    /// The games that the judge had no part in.
    pub known: Vec<Portion>,
}

/// A mean of shares with its bound, and what it is multiplied by in the safety.
#[derive(Clone, Copy, Debug)]
pub struct Doubt {
    scale: f64,
    mean: f64,
    bound: LowerBound,
}

impl Doubt {
    fn new(scale: f64, sample: Option<Sample>) -> Option<Self> {
        sample.map(|sample| Self { scale, mean: sample.mean(), bound: sample.bound() })
    }

    /// What it would take off the safety on its own.
    pub fn cost(self, confidence: f64) -> f64 {
        self.scale * (self.mean - self.bound.share(confidence))
    }
}

/// One side's corrected share of the games, where those of a verdict with no review are all lost.
#[derive(Clone, Copy, Debug)]
pub struct CorrectedShare {
    pub share: f64,
    /// p and q.
    pub judged: ByVerdict<f64>,
    /// From the chance in which games were reviewed.
    pub of_reviews: ByVerdict<Option<Doubt>>,
    /// From the chance in the games themselves.
    pub of_games: Option<Doubt>,
}

impl CorrectedShare {
    pub fn lower(self, confidence: f64) -> f64 {
        let doubts = [self.of_reviews.cleared, self.of_reviews.flagged, self.of_games];
        let costs = doubts.into_iter().flatten().map(|doubt| doubt.cost(confidence));
        (self.share - costs.fold(0.0, f64::hypot)).clamp(0.0, 1.0)
    }
}

fn weight(portions: &[Portion]) -> f64 {
    portions.iter().map(|portion| portion.weight * portion.games).sum()
}

impl ReviewedGames {
    pub fn new(all: &Cells, cells: &[usize]) -> Self {
        let mut games = Self::default();
        for &cell in cells {
            let judged = all.judged_by_judge(all.tallies_of(cell));
            for tally in judged.iter().filter(|tally| tally.weight > 0.0) {
                games.judged.of(tally.share).push(tally.into());
            }
            for review in all.reviews_of(cell).iter().filter(|review| review.game.weight > 0.0) {
                let found = Portion::from(&Tally { share: review.found(), ..review.game });
                if review.is_judged {
                    games.found.of(review.game.share).push(found);
                } else {
                    games.known.push(found);
                }
            }
        }
        games
    }

    /// The same games with red's wins in place of blue's.
    pub fn mirrored(mut self) -> Self {
        let ByVerdict { cleared, flagged } = &mut self.found;
        for portion in cleared.iter_mut().chain(flagged).chain(&mut self.known) {
            portion.wins = portion.games - portion.wins;
        }
        self
    }

    /// By the judge's own verdicts.
    pub fn judged_safety(&self, all: &Cells) -> Option<f64> {
        Some(all.sample(&[&self.judged.cleared[..], &self.judged.flagged].concat())?.mean())
    }

    /// `None` if there are no games, or no review tells what the cleared ones are worth.
    pub fn safety(&self, all: &Cells) -> Option<f64> {
        if self.found.cleared.is_empty() && !self.judged.cleared.is_empty() {
            return None;
        }
        Some(self.corrected(all)?.share)
    }

    /// `None` if there are no games.
    pub fn corrected(&self, all: &Cells) -> Option<CorrectedShare> {
        self.corrected_if_grown(all, 1.0, 1.0)
    }

    /// The same for so many times as many `reviews` and `games`, which went as these did. Reviews
    /// cannot span more tasks than the games do.
    pub fn corrected_if_grown(
        &self,
        all: &Cells,
        reviews: f64,
        games: f64,
    ) -> Option<CorrectedShare> {
        let ByVerdict { cleared, flagged } = &self.judged;
        let total = weight(cleared) + weight(flagged) + weight(&self.known);
        let judged =
            ByVerdict { cleared: weight(cleared) / total, flagged: weight(flagged) / total };
        let grown = |found: &[Portion], played: &[Portion]| {
            let sample = all.sample(found)?;
            if reviews == 1.0 {
                return Some(sample);
            }
            Some(sample.grown(reviews.min(games * all.sample(played)?.size() / sample.size())))
        };
        let of_reviews = ByVerdict {
            cleared: Doubt::new(judged.cleared, grown(&self.found.cleared, cleared)),
            flagged: Doubt::new(judged.flagged, grown(&self.found.flagged, flagged)),
        };
        let a = of_reviews.cleared.map_or(0.0, |doubt| doubt.mean);
        let b = of_reviews.flagged.map_or(0.0, |doubt| doubt.mean);

        let mut valued: Vec<(Portion, f64)> = Vec::new();
        valued.extend(cleared.iter().map(|&portion| (portion, a)));
        valued.extend(flagged.iter().map(|&portion| (portion, b)));
        valued.extend(self.known.iter().map(|&portion| (portion, portion.wins / portion.games)));
        let values = || valued.iter().map(|&(_, value)| value).chain([a, b]);
        let least = values().fold(1.0, f64::min);
        let range = values().fold(0.0, f64::max) - least;
        let within_range = |&(portion, value): &(Portion, f64)| {
            let share = if range > 0.0 { (value - least) / range } else { 0.0 };
            Portion { wins: share * portion.games, ..portion }
        };
        let sample = all.sample(&valued.iter().map(within_range).collect::<Vec<_>>())?;
        Some(CorrectedShare {
            share: least + range * sample.mean(),
            judged,
            of_reviews,
            of_games: Doubt::new(range, Some(sample.grown(games))),
        })
    }
}

impl Layout {
    /// The columns whose levels each have a correction of their own.
    pub fn corrected_apart(&self) -> Vec<usize> {
        [self.player_columns(), self.by_parts.clone()].concat()
    }
}

impl Cells {
    /// How many games were reviewed, if results are corrected.
    pub fn review_count(&self) -> Option<f64> {
        Some(self.reviews.as_ref()?.iter().fold(0.0, |sum, review| sum + review.game.count))
    }

    /// The names of a cell's players and category.
    pub fn matchup(&self, cell: usize) -> Vec<String> {
        self.layout.corrected_apart().iter().map(|&own| self.name(cell, own).to_owned()).collect()
    }

    /// Judged or not, and without sampling weights.
    pub fn games_by_matchup(&self) -> HashMap<Vec<String>, f64> {
        let mut all = HashMap::new();
        for cell in 0..self.len() {
            let tallies = self.tallies_of(cell).iter().chain(self.unjudged_of(cell));
            *all.entry(self.matchup(cell)).or_default() +=
                tallies.map(|own| own.count).sum::<f64>();
        }
        all
    }

    /// The tallies of some neighbouring cells, without the games that only a reviewer judged.
    pub fn judged_by_judge(&self, tallies: &[Tally]) -> Vec<Tally> {
        let key = |own: &Tally| (own.cell, own.cluster, own.weight.to_bits(), own.share.to_bits());
        let cells = tallies.chunk_by(|a, b| a.cell == b.cell).map(|own| own[0].cell as usize);
        let mut settled: HashMap<_, f64> = HashMap::new();
        for review in cells.flat_map(|cell| self.reviews_of(cell)).filter(|own| !own.is_judged) {
            *settled.entry(key(&review.game)).or_default() += review.game.count;
        }
        let mut tallies = tallies.to_vec();
        for tally in &mut tallies {
            if let Some(left) = settled.get_mut(&key(tally)) {
                let taken = left.min(tally.count);
                *left -= taken;
                tally.count -= taken;
            }
        }
        tallies.retain(|tally| tally.count > 0.0);
        tallies
    }
}

/// How often reviewers overturned the judge's verdicts of one kind.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Overturned {
    pub reviews: f64,
    pub overturned: f64,
}

impl ByVerdict<Overturned> {
    pub fn count<'a>(reviews: impl IntoIterator<Item = &'a Review>) -> Self {
        let mut counts = Self::default();
        for review in reviews.into_iter().filter(|review| review.is_judged) {
            let own = counts.of(review.game.share);
            own.reviews += review.game.count;
            if (review.game.share == 1.0) != (review.found() == 1.0) {
                own.overturned += review.game.count;
            }
        }
        counts
    }
}
