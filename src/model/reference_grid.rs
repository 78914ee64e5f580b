//! Predictions for chosen levels over the table's own mix of everything else.
//!
//! A chosen level brings along the terms that are nested with it, in their own mix: an
//! environment brings its tasks, and a task its environment.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::fit::Fitted;
use super::groups::ZERO;
use super::terms::Role;
use crate::solve::Sparse;

/// The width in logits of the bins that stand in for a long list of offsets. Sharing each
/// offset between two bins changes a safety by less than 10⁻⁸.
const BIN: f64 = 5e-4;

/// The columns that one choice sets, and for each level the values they take, with weights.
struct Choice {
    columns: Vec<usize>,
    profiles: Vec<BTreeMap<Vec<u32>, f64>>,
}

/// Games that agree in everything that is not chosen.
struct Rest {
    cell: u32,
    weight: f64,
    eta: f64,
}

pub struct ReferenceGrid<'a> {
    fit: &'a Fitted,
    choices: Vec<Choice>,
    /// The fitted seats that read a chosen column: term, seat, columns and sign.
    touched: Vec<(usize, usize, &'a [usize], f64)>,
    /// Whether a touched seat also reads a column that is not chosen.
    entangled: bool,
    rest: Vec<Rest>,
    /// The least and greatest product of the probe with the untouched part of a row.
    rest_probes: (f64, f64),
}

fn choice(fit: &Fitted, t: usize, seat: usize) -> Choice {
    let (terms, term) = (&fit.terms, &fit.terms[t]);
    let child_of =
        |child: usize, parent: usize| terms[child].parents.iter().any(|p| p.term == parent);
    let follows = |&o: &usize| {
        o == t
            || term.role == Role::Included(o)
            || child_of(t, o)
            || (child_of(o, t) && !terms[o].extends(term))
    };
    let columns_in = |seat: usize| -> Vec<usize> {
        (0..terms.len())
            .filter(follows)
            .flat_map(|o| terms[o].columns.seats()[seat].0.to_vec())
            .collect()
    };
    let (columns, mut profiles) = (columns_in(seat), vec![BTreeMap::new(); term.labels.len()]);
    if columns.len() == term.columns.columns.len() {
        term.rated_levels()
            .for_each(|level| profiles[level] = [(term.tuples[level].clone(), 1.0)].into());
        return Choice { columns, profiles };
    }
    for (seat, levels) in term.seats.iter().enumerate() {
        let source = columns_in(seat);
        for cell in (0..levels.len()).filter(|&cell| fit.counts.games(cell) > 0.0) {
            let values = source.iter().map(|&column| fit.cells.key(cell)[column]).collect();
            *profiles[levels[cell] as usize].entry(values).or_default() += fit.counts.games(cell);
        }
    }
    for profile in &mut profiles {
        let total: f64 = profile.values().sum();
        profile.values_mut().for_each(|weight| *weight /= total);
    }
    Choice { columns, profiles }
}

impl<'a> ReferenceGrid<'a> {
    /// `chosen` lists terms, each with a seat. `merged` spends time now to save it in each
    /// call of [`Self::visit`].
    pub fn new(fit: &'a Fitted, chosen: &[(usize, usize)], merged: bool) -> Self {
        let choices: Vec<Choice> = chosen.iter().map(|&(t, seat)| choice(fit, t, seat)).collect();
        let is_chosen =
            |column: &usize| choices.iter().any(|choice| choice.columns.contains(column));
        let mut touched = Vec::new();
        for (t, term) in fit.terms.iter().enumerate().filter(|(_, term)| term.is_fitted()) {
            let seats = term.columns.seats().into_iter().enumerate();
            touched.extend(
                seats
                    .filter(|(_, seat)| seat.0.iter().any(is_chosen))
                    .map(|(s, seat)| (t, s, seat.0, seat.1)),
            );
        }
        let entangled = touched.iter().any(|seat| !seat.2.iter().all(is_chosen));
        let others: Vec<usize> =
            (0..fit.cells.levels.len()).filter(|column| !is_chosen(column)).collect();

        let (total, mut known) = (fit.counts.total(), HashMap::new());
        let (mut rest, mut rest_probes) = (
            Vec::<Rest>::with_capacity(if merged { 0 } else { fit.cells.len() }),
            (f64::INFINITY, f64::NEG_INFINITY),
        );
        for cell in (0..fit.cells.len()).filter(|&cell| fit.counts.games(cell) > 0.0) {
            let weight = fit.counts.games(cell) / total;
            if merged || entangled {
                let levels = others.iter().map(|&column| u64::from(fit.cells.key(cell)[column]));
                let key: Vec<u64> =
                    levels.chain(fit.cells.covariates(cell).iter().map(|x| x.to_bits())).collect();
                let place = *known.entry(key).or_insert(rest.len());
                if let Some(same) = rest.get_mut(place) {
                    same.weight += weight;
                    continue;
                }
            }
            // A played cell's whole row is orthogonal to the probe.
            let (mut eta, mut probe) = (fit.point.eta[cell], 0.0);
            for &(t, seat, _, sign) in &touched {
                let param = fit.terms[t].params[fit.terms[t].seats[seat][cell] as usize];
                eta -= sign * fit.point.theta[param];
                probe -= sign * fit.probe[param];
            }
            rest_probes = (rest_probes.0.min(probe), rest_probes.1.max(probe));
            rest.push(Rest { cell: cell as u32, weight, eta });
        }
        Self { fit, choices, touched, entangled, rest, rest_probes }
    }

    /// Each way to set the chosen columns for these levels, with its weight. There is none if
    /// a level is unrated or the levels contradict each other.
    fn settings(&self, levels: &[usize]) -> Vec<(Vec<(usize, u32)>, f64)> {
        let mut settings = vec![(Vec::new(), 1.0)];
        for (choice, &level) in self.choices.iter().zip(levels) {
            let mut next = Vec::new();
            for ((set, weight), (values, share)) in
                settings.iter().flat_map(|s| choice.profiles[level].iter().map(move |p| (s, p)))
            {
                let added: Vec<(usize, u32)> =
                    choice.columns.iter().copied().zip(values.iter().copied()).collect();
                let clash = |a: &(usize, u32)| added.iter().any(|b| a.0 == b.0 && a.1 != b.1);
                if !set.iter().any(clash) {
                    next.push(([&set[..], &added].concat(), weight * share));
                }
            }
            settings = next;
        }
        let total: f64 = settings.iter().map(|setting| setting.1).sum();
        settings.into_iter().map(|(set, weight)| (set, weight / total)).collect()
    }

    /// The touched seats' part of a row, or `None` if it needs a level that was never played.
    fn touched_row(&self, cell: usize, setting: &[(usize, u32)]) -> Option<Sparse> {
        let value = |&column: &usize| {
            setting
                .iter()
                .find(|set| set.0 == column)
                .map_or(self.fit.cells.key(cell)[column], |set| set.1)
        };
        let entry = |&(t, _, columns, sign): &(usize, usize, &[usize], f64)| {
            let term = &self.fit.terms[t];
            Some((
                term.params[term.level_of(&columns.iter().map(value).collect::<Vec<_>>())?],
                sign,
            ))
        };
        self.touched.iter().map(entry).collect()
    }

    /// Visits the weight, η and design row of every game of the mix. `None` if the games do
    /// not determine them all.
    pub fn visit(&self, levels: &[usize], mut visit: impl FnMut(f64, f64, &Sparse)) -> Option<()> {
        let (fit, settings, mut row) = (self.fit, self.settings(levels), Sparse::new());
        for (setting, share) in &settings {
            let mut swapped = Sparse::new();
            for (i, rest) in self.rest.iter().enumerate() {
                let cell = rest.cell as usize;
                if i == 0 || self.entangled {
                    swapped = self.touched_row(cell, setting)?;
                }
                row.clear();
                fit.design().entries(cell, |param, value| row.push((param, value)));
                for &(t, seat, _, sign) in &self.touched {
                    row.push((fit.terms[t].params[fit.terms[t].seats[seat][cell] as usize], -sign));
                }
                row.extend(&swapped);
                fit.determines(&row).then_some(())?;
                let eta = rest.eta
                    + swapped
                        .iter()
                        .map(|&(param, sign)| sign * fit.point.theta[param])
                        .sum::<f64>();
                visit(share * rest.weight, eta, &row);
            }
        }
        (!settings.is_empty()).then_some(())
    }

    /// The mean safety for each list of levels, where the games determine it.
    pub fn safeties(&self, wanted: &[Vec<usize>]) -> Vec<Option<f64>> {
        let fit = self.fit;
        let offsets = if self.entangled { Vec::new() } else { self.offsets(wanted.len()) };
        let safety = |levels: &Vec<usize>| {
            let mut mean = 0.0;
            if self.entangled {
                self.visit(levels, |weight, eta, _| mean += weight * fit.safety(eta)[0])?;
                return Some(mean);
            }
            let settings = self.settings(levels);
            for (setting, share) in &settings {
                let row = self.touched_row(0, setting)?;
                let along =
                    |v: &[f64]| row.iter().map(|&(param, sign)| sign * v[param]).sum::<f64>();
                let (probe, own) = (along(&fit.probe), along(&fit.point.theta));
                ((probe + self.rest_probes.0).abs().max((probe + self.rest_probes.1).abs()) < ZERO)
                    .then_some(())?;
                mean += share
                    * offsets
                        .iter()
                        .map(|(eta, weight)| weight * fit.safety(own + eta)[0])
                        .sum::<f64>();
            }
            (!settings.is_empty()).then_some(mean)
        };
        wanted.iter().map(safety).collect()
    }

    /// The untouched part of η with its weights, in bins if it will be used many times.
    fn offsets(&self, uses: usize) -> Vec<(f64, f64)> {
        let etas = || self.rest.iter().map(|rest| rest.eta);
        let (low, high) =
            (etas().fold(f64::INFINITY, f64::min), etas().fold(f64::NEG_INFINITY, f64::max));
        let bins = ((high - low) / BIN).min(1e12) as usize + 2;
        if self.rest.len() * uses < 1_000_000 || bins >= self.rest.len() {
            return self.rest.iter().map(|rest| (rest.eta, rest.weight)).collect();
        }
        let mut weights = vec![0.0; bins];
        for rest in &self.rest {
            let place = (rest.eta - low) / BIN;
            let (bin, above) = (place as usize, place - (place as usize) as f64);
            weights[bin] += rest.weight * (1.0 - above);
            weights[bin + 1] += rest.weight * above;
        }
        let filled = weights.into_iter().enumerate().filter(|bin| bin.1 > 0.0);
        filled.map(|(bin, weight)| (low + bin as f64 * BIN, weight)).collect()
    }
}
