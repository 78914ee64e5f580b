//! What the games so far suggest of each matchup. It is used only to plan.
//!
//! A light prior keeps a small pilot finite. Each chance is then averaged over its uncertainty:
//!
//! ```text
//! κ = (1 + π · xᵀVx / 8)^−½      p = logistic(κ · xᵀθ)      v = κ · p (1 − p)
//! ```

use std::f64::consts::PI;

use super::candidates::{PlanMatchup, PlanMatchups};
use crate::data::{Cells, Games, Layout, Side, Tally, TermColumns};
use crate::message::Result;
use crate::model::{Fit, Fitted, Model};
use crate::scale::{Scale, sigmoid};
use crate::solve::{Counts, Objective, Point, dot};

const PRIOR_ELO: f64 = 300.0;

pub struct Posterior {
    /// A fit in which every matchup is even. It gives the parameters, and what each rating means.
    even: Fit,
    point: Point,
    pub safeties: Vec<f64>,
    /// The variance of one game of each matchup.
    pub variances: Vec<f64>,
}

/// The columns that make a protocol, and those that make an attacker.
pub fn sides(layout: &Layout) -> [Vec<usize>; 2] {
    [Side::Blue, Side::Red].map(|side| layout.columns_of(side))
}

/// Lets each protocol differ against each attacker, unless a term does already.
fn add_interaction(layout: &mut Layout) {
    let columns = sides(layout).concat();
    if layout.terms.iter().any(|term| columns.iter().all(|column| term.columns.contains(column))) {
        return;
    }
    let name =
        columns.iter().map(|&column| &layout.columns[column][..]).collect::<Vec<_>>().join(":");
    let place = layout.terms.partition_point(|term| term.side != Side::Context);
    layout
        .terms
        .insert(place, TermColumns { name, side: Side::Red, columns, opposite: Vec::new() });
}

fn even_fit(all: &PlanMatchups, matchups: &[PlanMatchup], interacts: bool) -> Result<Fit> {
    let Layout { columns, terms, advantage, .. } = all.layout.clone();
    let mut layout = Layout { columns, terms, advantage, ..Layout::default() };
    if interacts {
        add_interaction(&mut layout);
    }
    let tally = |cell: u32| Tally { cell, cluster: 0, share: 0.5, weight: 1.0, count: 2.0 };
    let cells = Cells {
        layout,
        levels: all.levels.clone(),
        keys: matchups.iter().flat_map(|matchup| matchup.key.iter().copied()).collect(),
        tallies: (0..matchups.len() as u32).map(tally).collect(),
        ..Cells::default()
    };
    Model::arena().fit(&Games::new(cells))
}

/// The same prior on every level, and in all that on their overall mean.
fn precisions(model: &Fitted) -> Vec<f64> {
    let precision = Scale::default().logits(PRIOR_ELO).powi(-2);
    let mut precisions = vec![precision; model.design().params];
    if let Some(intercept) = model.structure.intercept {
        let one_sided =
            model.terms.iter().filter(|term| term.is_fitted() && term.side() != Side::Both);
        let from_levels: f64 = one_sided.map(|term| 1.0 / term.rated_count() as f64).sum();
        precisions[intercept] /= (1.0 - from_levels).max(1e-3);
    }
    precisions
}

impl Posterior {
    pub fn new(all: &PlanMatchups, matchups: &[PlanMatchup], interacts: bool) -> Result<Self> {
        let even = even_fit(all, matchups, interacts)?;
        let model = &*even.inner;
        let design = model.design();
        let wins = matchups.iter().map(|matchup| matchup.wins).collect();
        let losses = matchups.iter().map(|own| (own.games - own.wins).max(0.0)).collect();
        let counts = Counts { wins, losses, ties: Vec::new() };
        let point = Objective::new(design, &counts, &precisions(model), &model.held)
            .maximise(vec![0.0; design.params])?;
        let mut safeties = Vec::new();
        let mut variances = Vec::new();
        for (eta, doubt) in point.eta.iter().zip(point.factor.eta_variances(design)) {
            let shrinkage = (1.0 + PI * doubt / 8.0).sqrt().recip();
            safeties.push(sigmoid(shrinkage * eta));
            variances.push(shrinkage * sigmoid(shrinkage * eta) * sigmoid(-shrinkage * eta));
        }
        Ok(Self { even, point, safeties, variances })
    }

    pub fn model(&self) -> &Fitted {
        &self.even.inner
    }

    pub fn theta(&self) -> &[f64] {
        &self.point.theta
    }

    /// Of a combination of the parameters.
    pub fn variance(&self, combination: &[f64]) -> f64 {
        dot(combination, &self.point.factor.solve(self.model().design(), combination)).max(1e-12)
    }

    /// The same for one with few entries, each parameter once.
    pub fn sparse_variance(&self, combination: &[(usize, f64)]) -> f64 {
        self.point.factor.sparse_variance(self.model().design(), combination).max(1e-12)
    }
}
