//! Predictions for chosen levels over the table's own mix of everything else.
//!
//! A chosen level brings along the terms that are nested with it, in their own mix: an
//! environment brings its tasks, and a task its environment.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::aliasing::ZERO;
use super::fit::Fitted;
use super::terms::{Term, TermRole};
use crate::solve::{Sparse, sparse_dot, sparsify};

/// The width in logits of the bins that stand in for a long list of offsets. Sharing each
/// offset between two bins changes a safety by less than 10⁻⁸.
const BIN: f64 = 5e-4;

/// The columns that choosing a level of one term sets.
struct ChosenColumns {
    columns: Vec<usize>,
    /// For each level, the values that the columns take, with their shares of its games.
    profiles: Vec<BTreeMap<Vec<u32>, f64>>,
}

impl ChosenColumns {
    fn new(fit: &Fitted, t: usize, position: usize) -> Self {
        let term = &fit.terms[t];
        let columns = following_columns(&fit.terms, t, position);
        let mut profiles = vec![BTreeMap::new(); term.labels.len()];
        if columns.len() == term.columns.columns.len() {
            for level in term.rated_levels() {
                profiles[level].insert(term.tuples[level].clone(), 1.0);
            }
            return Self { columns, profiles };
        }
        for (position, levels) in term.cell_levels.iter().enumerate() {
            let source = following_columns(&fit.terms, t, position);
            for cell in fit.counts.played() {
                let values = source.iter().map(|&column| fit.cells.key(cell)[column]).collect();
                let profile = &mut profiles[levels[cell] as usize];
                *profile.entry(values).or_default() += fit.counts.games(cell);
            }
        }
        for profile in &mut profiles {
            let total: f64 = profile.values().sum();
            for weight in profile.values_mut() {
                *weight /= total;
            }
        }
        Self { columns, profiles }
    }
}

/// One position's columns of term `t`, and of the terms that are nested with it.
fn following_columns(terms: &[Term], t: usize, position: usize) -> Vec<usize> {
    let child_of =
        |child: usize, parent: usize| terms[child].parents.iter().any(|p| p.term == parent);
    let follows = |&other: &usize| {
        other == t
            || terms[t].role == TermRole::Included(other)
            || child_of(t, other)
            || (child_of(other, t) && !terms[other].extends(&terms[t]))
    };
    let mut following = Vec::new();
    for other in (0..terms.len()).filter(follows) {
        let (columns, _) = terms[other].columns.signed_columns()[position];
        following.extend(columns);
    }
    following
}

/// A position of a fitted term that reads a chosen column.
struct TouchedPosition<'a> {
    term: &'a Term,
    /// The level in each cell.
    levels: &'a [u32],
    columns: &'a [usize],
    sign: f64,
    /// What each level adds to a row's product with θ, and with the probe.
    parts: Vec<[f64; 2]>,
}

impl TouchedPosition<'_> {
    fn param_in(&self, cell: usize) -> usize {
        self.term.params[self.levels[cell] as usize]
    }
}

/// One way to set the chosen columns.
struct ColumnSetting {
    values: Vec<(usize, u32)>,
    share: f64,
}

impl ColumnSetting {
    fn value_of(&self, wanted: usize) -> Option<u32> {
        self.values.iter().find(|&&(column, _)| column == wanted).map(|&(_, value)| value)
    }

    /// `None` if that would give a column two values.
    fn extended(&self, columns: &[usize], values: &[u32], share: f64) -> Option<Self> {
        let added = || columns.iter().copied().zip(values.iter().copied());
        let clashes = |(column, value)| self.value_of(column).is_some_and(|set| set != value);
        if added().any(clashes) {
            return None;
        }
        let values = self.values.iter().copied().chain(added()).collect();
        Some(Self { values, share: self.share * share })
    }
}

/// Games that agree in everything that is not chosen.
#[derive(Clone, Copy)]
struct GridStratum {
    cell: usize,
    games: f64,
}

/// A value of η without the touched positions, and its share of the games.
struct Offset {
    eta: f64,
    odds_against: f64,
    weight: f64,
}

/// Within limits at which a product of two is still a number.
fn odds_against(eta: f64) -> f64 {
    (-eta).clamp(-350.0, 350.0).exp()
}

impl Offset {
    fn new(eta: f64, weight: f64) -> Self {
        Self { eta, odds_against: odds_against(eta), weight }
    }
}

/// One stratum for the cells that agree in these columns and in every covariate.
fn merged_strata(fit: &Fitted, columns: &[usize]) -> Vec<GridStratum> {
    let mut strata = Vec::new();
    let mut known = HashMap::new();
    for cell in fit.counts.played() {
        let levels = columns.iter().map(|&column| u64::from(fit.cells.key(cell)[column]));
        let numbers = fit.cells.covariates(cell).iter().map(|x| x.to_bits());
        let key: Vec<u64> = levels.chain(numbers).collect();
        let place = *known.entry(key).or_insert(strata.len());
        if place == strata.len() {
            strata.push(GridStratum { cell, games: 0.0 });
        }
        strata[place].games += fit.counts.games(cell);
    }
    strata
}

pub struct ReferenceGrid<'a> {
    fit: &'a Fitted,
    choices: Vec<ChosenColumns>,
    touched: Vec<TouchedPosition<'a>>,
    /// Whether a touched position also reads a column that is not chosen.
    entangled: bool,
    /// Where this is empty, each played cell is a stratum.
    merged: Vec<GridStratum>,
    games: f64,
}

/// What the strata have without the touched positions.
struct Untouched {
    offsets: Vec<Offset>,
    /// The least and the greatest product of a row with the probe.
    probes: [f64; 2],
}

impl<'a> ReferenceGrid<'a> {
    /// `chosen` lists terms, each with a position. `merged` spends time now to save it in each
    /// call of [`Self::visit`].
    pub fn new(fit: &'a Fitted, chosen: &[(usize, usize)], merged: bool) -> Self {
        let choices: Vec<ChosenColumns> =
            chosen.iter().map(|&(t, position)| ChosenColumns::new(fit, t, position)).collect();
        let is_chosen =
            |column: &usize| choices.iter().any(|choice| choice.columns.contains(column));
        let mut touched = Vec::new();
        for term in fit.terms.iter().filter(|term| term.is_fitted()) {
            for (levels, (columns, sign)) in
                term.cell_levels.iter().zip(term.columns.signed_columns())
            {
                if columns.iter().any(is_chosen) {
                    let part =
                        |&param: &usize| [sign * fit.point.theta[param], sign * fit.probe[param]];
                    let parts = term.params.iter().map(part).collect();
                    touched.push(TouchedPosition { term, levels, columns, sign, parts });
                }
            }
        }
        let entangled = touched.iter().any(|position| !position.columns.iter().all(is_chosen));
        let others: Vec<usize> =
            (0..fit.cells.levels.len()).filter(|column| !is_chosen(column)).collect();
        let merged = if merged || entangled { merged_strata(fit, &others) } else { Vec::new() };
        Self { fit, choices, touched, entangled, merged, games: fit.counts.total() }
    }

    #[inline(always)]
    fn strata(&self) -> impl Iterator<Item = GridStratum> {
        let counts = &self.fit.counts;
        let count = if self.merged.is_empty() { counts.wins.len() } else { self.merged.len() };
        let stratum = |place: usize| match self.merged.get(place) {
            Some(&merged) => merged,
            None => GridStratum { cell: place, games: counts.games(place) },
        };
        (0..count).map(stratum).filter(|stratum| stratum.games > 0.0)
    }

    /// A played cell's product with θ and with the probe, without the touched positions.
    #[inline(always)]
    fn untouched_part(&self, cell: usize) -> [f64; 2] {
        // The whole row is orthogonal to the probe.
        let mut rest = [self.fit.point.eta[cell], 0.0];
        for position in &self.touched {
            let part = position.parts[position.levels[cell] as usize];
            rest = [rest[0] - part[0], rest[1] - part[1]];
        }
        rest
    }

    /// Each way to set the chosen columns for these levels. `None` if a level is unrated or
    /// the levels contradict each other.
    fn settings(&self, levels: &[usize]) -> Option<Vec<ColumnSetting>> {
        let mut settings = vec![ColumnSetting { values: Vec::new(), share: 1.0 }];
        for (choice, &level) in self.choices.iter().zip(levels) {
            let mut longer = Vec::new();
            for setting in &settings {
                for (values, &share) in &choice.profiles[level] {
                    longer.extend(setting.extended(&choice.columns, values, share));
                }
            }
            settings = longer;
        }
        let total: f64 = settings.iter().map(|setting| setting.share).sum();
        for setting in &mut settings {
            setting.share /= total;
        }
        (!settings.is_empty()).then_some(settings)
    }

    /// The touched positions' part of a row, or `None` if it needs a level that was never played.
    fn touched_row(&self, cell: usize, setting: &ColumnSetting) -> Option<Sparse> {
        let own = self.fit.cells.key(cell);
        let value = |&column: &usize| setting.value_of(column).unwrap_or(own[column]);
        let entry = |position: &TouchedPosition| {
            let tuple: Vec<u32> = position.columns.iter().map(value).collect();
            Some((position.term.params[position.term.level_of(&tuple)?], position.sign))
        };
        self.touched.iter().map(entry).collect()
    }

    /// Visits the weight, η and design row of every game of the grid. `None` if the games do
    /// not determine them all.
    pub fn visit(&self, levels: &[usize], mut visit: impl FnMut(f64, f64, &Sparse)) -> Option<()> {
        let fit = self.fit;
        let mut row = Sparse::new();
        for setting in self.settings(levels)? {
            let mut swapped = Sparse::new();
            for (i, GridStratum { cell, games }) in self.strata().enumerate() {
                if i == 0 || self.entangled {
                    swapped = self.touched_row(cell, &setting)?;
                }
                row.clear();
                fit.design().entries(cell, |param, value| row.push((param, value)));
                row.extend(
                    self.touched.iter().map(|position| (position.param_in(cell), -position.sign)),
                );
                row.extend(&swapped);
                if !fit.determines(&row) {
                    return None;
                }
                let eta = self.untouched_part(cell)[0] + sparse_dot(&swapped, &fit.point.theta);
                visit(setting.share * (games / self.games), eta, &row);
            }
        }
        Some(())
    }

    /// The mean safety for each list of levels, where the games determine it.
    pub fn safeties(&self, wanted: &[Vec<usize>]) -> Vec<Option<f64>> {
        if self.entangled {
            return wanted.iter().map(|levels| self.visited_safety(levels)).collect();
        }
        let untouched = self.untouched(wanted.len());
        wanted.iter().map(|levels| self.additive_safety(levels, &untouched)).collect()
    }

    fn safety_at(&self, eta: f64) -> f64 {
        let [safety, ..] = self.fit.safety(eta);
        safety
    }

    fn visited_safety(&self, levels: &[usize]) -> Option<f64> {
        let mut mean = 0.0;
        self.visit(levels, |weight, eta, _| mean += weight * self.safety_at(eta))?;
        Some(mean)
    }

    /// Where the touched positions read chosen columns alone, they add the same to every offset.
    fn additive_safety(&self, levels: &[usize], untouched: &Untouched) -> Option<f64> {
        let Untouched { offsets, probes } = untouched;
        let mut mean = 0.0;
        for setting in self.settings(levels)? {
            let row = self.touched_row(0, &setting)?;
            let probe = sparse_dot(&row, &self.fit.probe);
            if probes.iter().any(|rest| (probe + rest).abs() >= ZERO) {
                return None;
            }
            let own = sparse_dot(&row, &self.fit.point.theta);
            let own_odds = odds_against(own);
            let safety = |offset: &Offset| match self.fit.point.tau {
                None => 1.0 / (1.0 + own_odds * offset.odds_against),
                Some(_) => self.safety_at(own + offset.eta),
            };
            mean += setting.share
                * offsets.iter().map(|offset| offset.weight * safety(offset)).sum::<f64>();
        }
        Some(mean)
    }

    /// The offsets are put in bins if they will be used many times.
    fn untouched(&self, uses: usize) -> Untouched {
        let mut etas = [f64::INFINITY, f64::NEG_INFINITY];
        let mut probes = etas;
        let mut strata = 0;
        for stratum in self.strata() {
            let [eta, probe] = self.untouched_part(stratum.cell);
            widen(&mut etas, eta);
            widen(&mut probes, probe);
            strata += 1;
        }
        let [low, high] = etas;
        let bins = ((high - low) / BIN).min(1e12) as usize + 2;
        if strata * uses < 1_000_000 || bins >= strata {
            let own = |GridStratum { cell, games }| {
                Offset::new(self.untouched_part(cell)[0], games / self.games)
            };
            return Untouched { offsets: self.strata().map(own).collect(), probes };
        }
        let mut binned = vec![0.0; bins];
        for GridStratum { cell, games } in self.strata() {
            let place = (self.untouched_part(cell)[0] - low) / BIN;
            let bin = place as u32 as usize;
            let above = place - bin as f64;
            binned[bin] += games * (1.0 - above);
            binned[bin + 1] += games * above;
        }
        let offset =
            |(bin, games): (usize, f64)| Offset::new(low + bin as f64 * BIN, games / self.games);
        Untouched { offsets: sparsify(binned).into_iter().map(offset).collect(), probes }
    }
}

/// Makes a range hold a value.
fn widen([least, greatest]: &mut [f64; 2], value: f64) {
    if value < *least {
        *least = value;
    }
    if value > *greatest {
        *greatest = value;
    }
}
