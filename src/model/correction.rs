//! The games as reviewers would have judged them, to which corrected ratings are fitted.
//!
//! Each review stands for u games, raked to the games of each stratum of matchups and of each of
//! the judge's verdicts. The reviewers' share y is fitted by Firth's method with those weights, on
//! the design and the judge's share less ½. Its prediction m takes the place of every verdict.
//! With h a review's leverage in that fit, the review adds
//!
//! ```text
//! to its game's residual:  u (y − m) / √(1 − h)
//! to the floor:            u² m (1 − m) φ      φ = max(0, 1 − Σ u y (1 − y) / Σ u m (1 − m))
//! ```

use std::sync::Arc;

use super::aliasing;
use super::options::{Model, Prior, Ties};
use super::stages::Specification;
use crate::data::{Cells, Review, Side, TIE, Tally};
use crate::message::topics::fitting::NamedLevel;
use crate::message::topics::reviews::ReviewError;
use crate::message::words::{Named, quoted};
use crate::message::{Flag, Result};
use crate::scale::sigmoid;
use crate::solve::{Counts, Design, DesignRank, Objective};

/// So many reviews make a matchup, or the ties, a stratum of its own.
const FEWEST_REVIEWS: f64 = 10.0;
const RAKING_ROUNDS: usize = 50;

/// What one of a review's games adds to the doubt.
pub struct ReviewDoubt {
    /// Its share is m.
    pub game: Tally,
    pub residual: f64,
    pub variance: f64,
}

pub struct JudgeCorrection {
    /// With the judge's verdicts.
    pub as_read: Arc<Cells>,
    pub doubts: Vec<ReviewDoubt>,
}

/// Refuses the models for which the correction has no interval.
pub fn check_model(model: &Model) -> Result<()> {
    let estimates_spread = "a spread cannot be estimated from corrected verdicts; give it in Elo";
    let (flag, why) = if model.ties != Ties::Half {
        (Flag::set("ties", model.ties.name()), "the correction counts a tie as half a win")
    } else if model.prior == Prior::Estimated {
        (Flag::set("prior-sd", "auto"), estimates_spread)
    } else if !model.random.is_empty() {
        (Flag::Named("random"), "a spread cannot be estimated from corrected verdicts")
    } else {
        return Ok(());
    };
    Err(ReviewError::ReviewsWith { flag, why }.into())
}

/// One way to divide the games, with the games and the reviews of each part.
struct RakingMargin {
    games: Vec<f64>,
    of_review: Vec<usize>,
}

impl RakingMargin {
    fn new(
        parts: usize,
        judged: &[Tally],
        reviews: &[Review],
        part: impl Fn(&Tally) -> usize,
    ) -> Self {
        let mut games = vec![0.0; parts];
        for tally in judged {
            games[part(tally)] += tally.count;
        }
        Self { games, of_review: reviews.iter().map(|review| part(&review.game)).collect() }
    }

    /// For each part, the sum of its reviews' weights.
    fn sums(&self, reviews: &[Review], weights: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.games.len()];
        for ((&part, review), weight) in self.of_review.iter().zip(reviews).zip(weights) {
            sums[part] += review.game.count * weight;
        }
        sums
    }

    /// The parts that have games and no review.
    fn unreviewed(&self) -> impl Iterator<Item = usize> {
        let mut is_left: Vec<bool> = self.games.iter().map(|&games| games > 0.0).collect();
        for &part in &self.of_review {
            is_left[part] = false;
        }
        (0..is_left.len()).filter(move |&part| is_left[part])
    }
}

/// The games that each of a review's own stands for.
fn raked(cells: &Cells, judged: &[Tally], reviews: &[Review]) -> Result<Vec<f64>> {
    let mut weights = vec![1.0; reviews.len()];
    let columns = cells.layout.player_columns();
    let of_cell = cells.numbered(&columns);
    let count = of_cell.iter().max().map_or(0, |last| *last as usize + 1);
    let matchup = |tally: &Tally| of_cell[tally.cell as usize] as usize;
    let matchups = RakingMargin::new(count, judged, reviews, matchup);
    let seen = matchups.sums(reviews, &weights);
    let rate = seen.iter().sum::<f64>() / matchups.games.iter().sum::<f64>();
    let stratum = |tally: &Tally| {
        let own = matchup(tally);
        if seen[own].max(rate * matchups.games[own]) >= FEWEST_REVIEWS { own } else { count }
    };
    let strata = RakingMargin::new(count + 1, judged, reviews, stratum);

    let ties = reviews.iter().filter(|review| review.game.share == TIE);
    let has_ties = ties.map(|review| review.game.count).sum::<f64>() >= FEWEST_REVIEWS;
    let verdict = |tally: &Tally| match tally.share {
        TIE if has_ties => 2,
        share => usize::from(share > TIE),
    };
    let verdicts = RakingMargin::new(3, judged, reviews, verdict);

    let is_pool = cells.layout.terms[0].side == Side::Both;
    let winners = if is_pool { ["side B", "side A"] } else { ["red", "blue"] };
    let won = |part: usize| format!("the games that the judge gave to {}", winners[part]);
    let mut games: Vec<String> = verdicts.unreviewed().map(won).collect();
    for part in strata.unreviewed().filter(|_| !reviews.is_empty()) {
        let Some(first) = judged.iter().find(|tally| stratum(tally) == part) else { continue };
        let names: Vec<&str> =
            columns.iter().map(|&c| cells.name(first.cell as usize, c)).collect();
        let kind = if part == count { "the small matchups, such as" } else { "the matchup" };
        games.push(format!("{kind} {}", quoted(&names.join(" / "))));
    }
    if !games.is_empty() {
        return Err(ReviewError::Unreviewed { games }.into());
    }
    for margin in [&strata, &verdicts].repeat(RAKING_ROUNDS) {
        let sums = margin.sums(reviews, &weights);
        for (weight, &part) in weights.iter_mut().zip(&margin.of_review) {
            *weight *= margin.games[part] / sums[part];
        }
    }
    Ok(weights)
}

/// A row for each review, with the judge's share as one more covariate.
fn design_of_reviews(games: &Design, reviews: &[Review]) -> Design {
    let cells: Vec<usize> = reviews.iter().map(|review| review.game.cell as usize).collect();
    let mut design = games.subset(&cells);
    design.numbers.clear();
    for (&cell, review) in cells.iter().zip(reviews) {
        design.numbers.extend(games.numbers_of(cell));
        design.numbers.push(review.game.share - TIE);
    }
    design.numeric += 1;
    design.params += 1;
    design.indexed()
}

/// The linear predictor of the reviewers' share in a tally's games.
fn eta(games: &Design, tally: &Tally, theta: &[f64]) -> f64 {
    games.eta(tally.cell as usize, theta) + (tally.share - TIE) * theta[games.params]
}

/// The error for games of which the reviews tell nothing, the first of them `unknown`.
fn undetermined(model: &Specification, reviews: &[Review], unknown: &Tally) -> ReviewError {
    let mut levels = Vec::new();
    for term in model.terms.iter().filter(|term| term.is_fitted()) {
        let mut is_left = term.rated.clone();
        for own in &term.cell_levels {
            for review in reviews {
                is_left[own[review.game.cell as usize] as usize] = false;
            }
        }
        let left = term.labels.iter().zip(is_left).filter(|(_, is_left)| *is_left);
        levels.extend(left.map(|(label, _)| NamedLevel::new(term.name(), label)));
    }
    if !levels.is_empty() {
        return ReviewError::LevelsUnreviewed { levels };
    }
    let cell = quoted(&model.cells.describe(unknown.cell as usize));
    ReviewError::Unreviewed { games: vec![format!("games that settle {cell}")] }
}

/// Fits the reviews, and gives the `judged` games their predicted shares.
fn predict(
    model: &Specification,
    judged: &mut [Tally],
    reviews: &[Review],
) -> Result<Vec<ReviewDoubt>> {
    let raked = raked(model.cells, judged, reviews)?;
    let games = &model.structure.design;
    let design = design_of_reviews(games, reviews);
    let rank =
        DesignRank::of(&design, |_| true, &[], &[&model.aliasing.held[..], &[false]].concat());
    let probe = aliasing::probe(&rank.null_space(&design), design.params, 0);
    if let Some(tally) = judged.iter().find(|own| eta(games, own, &probe).abs() > aliasing::ZERO) {
        return Err(undetermined(model, reviews, tally).into());
    }

    let weight = |(review, raked): (&Review, &f64)| raked * model.weight(&review.game);
    let weights: Vec<f64> = reviews.iter().zip(&raked).map(weight).collect();
    let sum = |term: &dyn Fn(usize) -> f64| -> f64 {
        (0..reviews.len()).map(|i| reviews[i].game.count * term(i)).sum()
    };
    let mean = sum(&|i| weights[i]) / sum(&|_| 1.0);
    let mut counts = Counts::zeros(reviews.len(), false);
    for (i, review) in reviews.iter().enumerate() {
        counts.add(i, review.found(), review.game.count * weights[i] / mean);
    }
    let objective =
        Objective { firth: true, ..Objective::new(&design, &counts, &[], rank.pinned()) };
    let point = objective.maximise(vec![0.0; design.params])?;
    for tally in judged {
        tally.share = sigmoid(eta(games, tally, &point.theta));
    }

    let m: Vec<f64> = point.eta.iter().map(|&eta| sigmoid(eta)).collect();
    let spread = |i: usize| m[i] * (1.0 - m[i]);
    let tied = sum(&|i| raked[i] * reviews[i].found() * (1.0 - reviews[i].found()));
    let untied = (1.0 - tied / sum(&|i| raked[i] * spread(i))).max(0.0);
    let variances = point.factor.eta_variances(&design);
    let doubt = |(i, review): (usize, &Review)| {
        let free = 1.0 - weights[i] / mean * spread(i) * variances[i];
        // A level's only review is fitted whatever it says, and the floor carries its doubt.
        let free = if free < 1e-6 { 1.0 } else { free };
        ReviewDoubt {
            game: Tally { share: m[i], ..review.game },
            residual: raked[i] * (review.found() - m[i]) / free.sqrt(),
            variance: raked[i].powi(2) * spread(i) * untied,
        }
    };
    Ok(reviews.iter().enumerate().map(doubt).collect())
}

impl JudgeCorrection {
    /// Also gives the corrected games. `model` is specified for the games `as_read`.
    pub fn new(as_read: &Arc<Cells>, model: &Specification) -> Result<(Self, Cells)> {
        let mut judged = as_read.judged_by_judge(&as_read.tallies);
        judged.retain(|tally| tally.weight > 0.0);
        let all = as_read.reviews.iter().flatten().filter(|review| review.game.weight > 0.0);
        let (reviews, settled): (Vec<Review>, Vec<Review>) = all.partition(|own| own.is_judged);
        let doubts =
            if judged.is_empty() { Vec::new() } else { predict(model, &mut judged, &reviews)? };
        judged.extend(settled.iter().map(|review| review.game));
        judged.sort_by_key(|tally| tally.cell);
        let corrected = Cells { tallies: judged, origins: Vec::new(), ..Cells::clone(as_read) };
        Ok((Self { as_read: Arc::clone(as_read), doubts }, corrected))
    }
}
