//! The quantities that a goal is made of, each with the weight of its variance, and their errors.
//!
//! For `best` and `worst` a weight fades as 1/(1 + z²)², where z is how surely the quantity is not
//! the one that matters.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::options::{Goal, Plan};
use super::posterior::{Posterior, sides};
use crate::infer::contrasts::unknown_level;
use crate::interrupt;
use crate::message::Result;
use crate::message::topics::planning::PlanError;
use crate::model::lookup::{find_level, find_term};
use crate::model::{Fitted, Section, Term};
use crate::solve::{
    Curvature, Design, DesignRank, Factor, Information, Sparse, SparseSandwich, densify, dot,
    merged, sparse_dot, sum_in_parts,
};

pub enum Combination {
    /// Of the reported ratings.
    Ratings(Sparse),
    Parameters(Sparse),
}

pub struct GoalQuantity {
    pub name: String,
    pub combination: Combination,
    pub weight: f64,
}

impl GoalQuantity {
    pub fn gradient(&self, model: &Fitted) -> Vec<f64> {
        match &self.combination {
            Combination::Ratings(rows) => model.readout.combination(rows),
            Combination::Parameters(entries) => densify(entries, model.design().params),
        }
    }

    /// The gradient times the root of the weight, if it has at most one level of the largest term.
    fn weighted_if_sparse(&self, design: &Design) -> Option<Sparse> {
        let Combination::Parameters(entries) = &self.combination else { return None };
        let levels = entries.iter().filter(|&&(param, _)| param < design.block).count();
        let weighted = entries.iter().map(|&(param, x)| (param, x * self.weight.sqrt()));
        (levels <= 1).then(|| weighted.collect())
    }

    fn gap(section: &Section, level: usize, versus: usize) -> Self {
        let [level, versus] = [level, versus].map(|place| &section.levels[place]);
        let combination = Combination::Ratings(vec![(level.row, 1.0), (versus.row, -1.0)]);
        Self { name: format!("{} less {}", level.label, versus.label), combination, weight: 1.0 }
    }
}

fn fading(z_squared: f64) -> f64 {
    (1.0 + z_squared).powi(-2)
}

fn ratings(model: &Fitted) -> Vec<GoalQuantity> {
    let levels =
        model.sections.iter().filter(|section| section.player).flat_map(|section| &section.levels);
    let rated = levels.filter(|level| level.status.has_interval());
    rated
        .map(|level| GoalQuantity {
            name: level.label.clone(),
            combination: Combination::Ratings(vec![(level.row, 1.0)]),
            weight: 1.0,
        })
        .collect()
}

/// The section and the places of the two levels of `--between`. One may be given as `TERM=LEVEL`.
pub fn find_pair<'a>(model: &'a Fitted, names: &[String]) -> Result<(&'a Section, [usize; 2])> {
    let place = |section: &Section, name: &str| {
        let is_own =
            |(term, _): &(&str, &str)| find_term(term, [(&section.name[..], ())]).is_some();
        let label = name.split_once('=').filter(is_own).map_or(name, |(_, level)| level);
        find_level(label, section.rated_levels())
    };
    let is_unknown =
        |name: &&String| model.term_sections().all(|section| place(section, name).is_none());
    if let Some(unknown) = names.iter().find(is_unknown) {
        return Err(unknown_level("between", unknown, model.term_sections()));
    }
    let both = |section: &'a Section| {
        Some((section, [place(section, &names[0])?, place(section, &names[1])?]))
    };
    let levels = names.to_vec();
    let error = match model.term_sections().filter_map(both).collect::<Vec<_>>()[..] {
        [] => PlanError::BetweenAcrossTerms { levels },
        [(_, [a, b])] if a == b => PlanError::BetweenNeedsTwoLevels,
        [(section, [a, b])] if section.levels[a].group != section.levels[b].group => {
            PlanError::BetweenDisconnected { levels }
        }
        [found] => return Ok(found),
        _ => PlanError::BetweenInSeveralTerms { levels },
    };
    Err(error.into())
}

/// The leader of each group of the first players, less each of its rivals.
fn best(posterior: &Posterior) -> Vec<GoalQuantity> {
    let model = posterior.model();
    let Some(section) = model.sections.iter().find(|section| section.player) else {
        return Vec::new();
    };
    let ratings = model.readout.apply(posterior.theta());
    let rating = |&level: &usize| ratings[section.levels[level].row];
    let mut gaps = Vec::new();
    for (_, members) in &section.groups.sets {
        let Some(&leader) = members.iter().rev().max_by(|a, b| rating(a).total_cmp(&rating(b)))
        else {
            continue;
        };
        let rivals = members.iter().filter(|&&rival| rival != leader);
        gaps.extend(rivals.map(|&rival| GoalQuantity::gap(section, leader, rival)));
    }
    gaps.par_iter_mut().for_each(|gap| {
        let gradient = gap.gradient(model);
        let variance = posterior.variance(&gradient);
        gap.weight = fading(dot(&gradient, posterior.theta()).powi(2) / variance) / variance;
    });
    gaps
}

/// The logit of these cells' protocol against their attacker, in average conditions.
fn matchup_logit(model: &Fitted, players: &[usize], cells: &[usize]) -> Sparse {
    let mut entries: BTreeMap<usize, f64> =
        model.structure.intercept.iter().map(|&param| (param, 1.0)).collect();
    let is_own = |term: &Term| {
        let is_nested = !term.parents.is_empty();
        is_nested || term.columns.columns.iter().any(|column| players.contains(column))
    };
    for term in model.terms.iter().filter(|term| term.is_fitted()) {
        let own =
            || cells.iter().map(|&cell| term.params[term.cell_levels[0][cell] as usize]).collect();
        let params: Vec<usize> = if is_own(term) { own() } else { term.rated_params() };
        for &param in &params {
            *entries.entry(param).or_default() += term.sign() / params.len() as f64;
        }
    }
    entries.into_iter().collect()
}

/// Each of one protocol's matchups, given as its name and its logit.
fn weak_spots(posterior: &Posterior, matchups: Vec<(String, Sparse)>) -> Vec<GoalQuantity> {
    let logit = |entries: &Sparse| sparse_dot(entries, posterior.theta());
    let lowest =
        matchups.iter().map(|(_, entries)| entries).min_by(|a, b| logit(a).total_cmp(&logit(b)));
    let negated: Sparse = lowest.into_iter().flatten().map(|&(param, x)| (param, -x)).collect();
    let weight = |(_, entries): &(String, Sparse)| {
        let gap = merged([&entries[..], &negated].concat());
        fading(logit(&gap).powi(2) / posterior.sparse_variance(&gap))
    };
    let weights: Vec<f64> = matchups.par_iter().map(weight).collect();
    let total: f64 = weights.iter().sum();
    let quantity = |((name, entries), weight): ((String, Sparse), f64)| GoalQuantity {
        name,
        combination: Combination::Parameters(entries),
        weight: weight / total,
    };
    matchups.into_iter().zip(weights).map(quantity).collect()
}

fn worst(posterior: &Posterior) -> Vec<GoalQuantity> {
    let model = posterior.model();
    let [blue, red] = sides(&model.cells.layout);
    let name = |cell: usize, columns: &[usize]| {
        columns.iter().map(|&column| model.cells.name(cell, column)).collect::<Vec<_>>().join(":")
    };
    let mut protocols: BTreeMap<String, BTreeMap<String, Vec<usize>>> = BTreeMap::new();
    for cell in 0..model.cells.len() {
        let attackers = protocols.entry(name(cell, &blue)).or_default();
        attackers.entry(name(cell, &red)).or_default().push(cell);
    }
    let players = [blue, red].concat();
    let of_protocol = |(protocol, attackers): (String, BTreeMap<String, Vec<usize>>)| {
        let matchup = |(attacker, cells): (String, Vec<usize>)| {
            (format!("{protocol} against {attacker}"), matchup_logit(model, &players, &cells))
        };
        weak_spots(posterior, attackers.into_iter().map(matchup).collect())
    };
    protocols.into_iter().flat_map(of_protocol).collect()
}

pub fn quantities(posterior: &Posterior, plan: &Plan) -> Result<Vec<GoalQuantity>> {
    let model = posterior.model();
    let quantities = match plan.goal.unwrap_or_default() {
        _ if !plan.between.is_empty() => {
            let (section, [level, versus]) = find_pair(model, &plan.between)?;
            vec![GoalQuantity::gap(section, level, versus)]
        }
        Goal::Ratings => ratings(model),
        Goal::Best => best(posterior),
        Goal::Worst => worst(posterior),
    };
    if quantities.is_empty() {
        return Err(PlanError::NothingToFind.into());
    }
    Ok(quantities)
}

/// So many quantities share one pass over the matchups.
const TOGETHER: usize = 8;

/// The errors of the balanced fit, in which every matchup weighs the same.
///
/// ```text
/// A = Σ v · xxᵀ      share(l, c) = v_c · (lᵀA⁻¹x_c)²      se(l)² = Σ_c share(l, c) / n_c
/// ```
pub struct Balanced<'a> {
    posterior: &'a Posterior,
    /// A matchup that is left out has none.
    variances: Vec<f64>,
    factor: Factor,
    /// Directions that only the matchups which are left out would determine.
    open: Vec<Sparse>,
}

impl<'a> Balanced<'a> {
    /// Over the matchups that are `played`.
    pub fn new(posterior: &'a Posterior, played: impl Fn(usize) -> bool + Sync) -> Result<Self> {
        let model = posterior.model();
        let design = model.design();
        let rank = (!(0..design.cells).all(&played))
            .then(|| DesignRank::of(design, &played, &[], model.pinned()));
        let pinned = rank.as_ref().map_or(model.pinned(), DesignRank::pinned);
        let variances: Vec<f64> = (0..design.cells)
            .map(|cell| if played(cell) { posterior.variances[cell] } else { 0.0 })
            .collect();
        let information = Information::assemble(design, &Curvature::of(variances.clone()), &[]);
        let factor =
            Factor::new(design, information, pinned).ok_or(PlanError::MatchupsTooUnlike)?;
        let open = rank.map_or(Vec::new(), |rank| rank.null_space(design));
        Ok(Self { posterior, variances, factor, open })
    }

    /// Each matchup's shares, summed over the quantities with their weights.
    pub fn needs(&self, quantities: &[GoalQuantity]) -> Result<Vec<f64>> {
        let design = self.posterior.model().design();
        let sparse: Option<Vec<Sparse>> =
            quantities.iter().map(|quantity| quantity.weighted_if_sparse(design)).collect();
        let sums = match sparse.filter(|vectors| vectors.len() > design.dense()) {
            Some(vectors) => SparseSandwich::new(design, &self.factor, &vectors)
                .of_each(design.cells, |cell| design.row(cell)),
            None => self.squared_influences(quantities),
        };
        interrupt::check()?;
        Ok(sums.into_iter().zip(&self.variances).map(|(sum, variance)| sum * variance).collect())
    }

    /// Σ_l weight · (lᵀA⁻¹x_c)² for each matchup, by one solve for each quantity.
    fn squared_influences(&self, quantities: &[GoalQuantity]) -> Vec<f64> {
        let model = self.posterior.model();
        let design = model.design();
        let batches: Vec<&[GoalQuantity]> = quantities.chunks(TOGETHER).collect();
        let work = batches.len() * design.cells;
        sum_in_parts(batches.len(), work, design.cells, |range, sums| {
            for batch in batches[range].iter().take_while(|_| interrupt::check().is_ok()) {
                let mut responses = vec![[0.0; TOGETHER]; design.params];
                for (lane, quantity) in batch.iter().enumerate() {
                    let response = self.factor.solve(design, &quantity.gradient(model));
                    for (lanes, value) in responses.iter_mut().zip(response) {
                        lanes[lane] = value * quantity.weight.sqrt();
                    }
                }
                for (cell, sum) in sums.iter_mut().enumerate() {
                    let mut influences = [0.0; TOGETHER];
                    design.entries(cell, |param, x| {
                        for (influence, response) in influences.iter_mut().zip(responses[param]) {
                            *influence += x * response;
                        }
                    });
                    *sum += influences.iter().map(|influence| influence * influence).sum::<f64>();
                }
            }
        })
    }

    /// In logits, with so many `games` in each matchup. `None` if those do not determine it.
    pub fn errors(&self, quantities: &[&GoalQuantity], games: &[f64]) -> Vec<Option<f64>> {
        let model = self.posterior.model();
        let design = model.design();
        let error = |quantity: &&GoalQuantity| {
            let gradient = quantity.gradient(model);
            if self.open.iter().any(|direction| sparse_dot(direction, &gradient).abs() > 1e-7) {
                return None;
            }
            let influences = design.times(&self.factor.solve(design, &gradient));
            let played = (0..design.cells).filter(|&cell| games[cell] > 0.0);
            let share = |cell: usize| self.variances[cell] * influences[cell].powi(2) / games[cell];
            Some(played.map(share).sum::<f64>().sqrt())
        };
        quantities.par_iter().map(error).collect()
    }
}
