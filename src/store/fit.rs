//! Saved fits, format version 1.
//!
//! The file holds the merged games and every setting, and loading fits them again. That keeps
//! every kind of interval exact without storing a covariance matrix, and ties the file to no
//! numbering of parameters. The ratings are stored too, and loading compares them.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{damaged, load, save};
use crate::data::{
    Attack, AuditRule, Cells, Games, Honest, Layout, Pool, Rows, Side, Tally, TermColumns,
    Trajectories,
};
use crate::error::{Error, Note};
use crate::infer::{Bootstrap, Interval, Intervals, Resample};
use crate::model::{Anchor, Fit, Fitted, Method, Model, Prior, Status, Ties};
use crate::words::Named;

const FORMAT: &str = "arenafit-fit";

/// Term, level, and rating in logits about the base.
type SavedRating = (String, String, Option<f64>);

#[derive(Serialize, Deserialize)]
struct Saved {
    ratings: Vec<SavedRating>,
    method: String,
    ties: String,
    prior_sd_logits: Option<f64>,
    prior_estimated: bool,
    anchor: Option<(String, String, f64)>,
    interval: String,
    confidence: f64,
    /// Replicates, seed, and what is resampled. A seed can be too large for a JSON number.
    bootstrap: Option<(usize, String, String)>,
    games: SavedGames,
}

#[derive(Serialize, Deserialize)]
struct SavedGames {
    columns: Vec<String>,
    /// Name, side, columns, and side B's columns.
    terms: Vec<(String, String, Vec<usize>, Vec<usize>)>,
    covariates: Vec<String>,
    advantage: bool,
    cluster: Option<String>,
    weight: Option<String>,
    levels: Vec<Vec<String>>,
    cell_levels: Vec<u32>,
    cell_covariates: Vec<f64>,
    /// Cell, cluster, blue's share, weight and count.
    tallies: Vec<(u32, u32, f64, f64, f64)>,
    runs: Option<SavedRuns>,
    rows_used: usize,
    rows_dropped: BTreeMap<String, usize>,
    /// Code, whether it is a warning, and text.
    notes: Vec<(String, bool, String)>,
}

/// Cluster, scores, actions and main-task success.
type SavedHonest = (u32, Vec<f64>, f64, Option<f64>);
/// Cells, pool, cluster, scores, success, and wins already decided.
type SavedAttack = (Vec<u32>, u32, u32, Vec<f64>, f64, Option<[f64; 2]>);

#[derive(Serialize, Deserialize)]
struct SavedRuns {
    rule: String,
    budgets: Vec<f64>,
    pools: Vec<(String, Vec<SavedHonest>)>,
    attacks: Vec<SavedAttack>,
}

impl SavedRuns {
    fn new(runs: &Trajectories) -> Self {
        // JSON has no infinity.
        let finite =
            |scores: &[f64]| scores.iter().map(|score| score.clamp(-1e300, 1e300)).collect();
        let honest = |run: &Honest| (run.cluster, finite(&run.scores), run.actions, run.main_task);
        Self {
            rule: runs.rule.name().to_owned(),
            budgets: runs.budgets.clone(),
            pools: runs
                .pools
                .iter()
                .map(|pool| (pool.label.clone(), pool.honest.iter().map(honest).collect()))
                .collect(),
            attacks: runs
                .attacks
                .iter()
                .map(|a| {
                    (a.cells.clone(), a.pool, a.cluster, finite(&a.scores), a.success, a.decided)
                })
                .collect(),
        }
    }

    fn restore(self) -> Option<Trajectories> {
        let honest =
            |(cluster, scores, actions, main_task)| Honest { cluster, scores, actions, main_task };
        let attack = |(cells, pool, cluster, scores, success, decided)| Attack {
            cells,
            pool,
            cluster,
            scores,
            success,
            decided,
        };
        Some(Trajectories {
            rule: AuditRule::from_name(&self.rule)?,
            budgets: self.budgets,
            pools: self
                .pools
                .into_iter()
                .map(|(label, runs)| Pool { label, honest: runs.into_iter().map(honest).collect() })
                .collect(),
            attacks: self.attacks.into_iter().map(attack).collect(),
        })
    }
}

impl SavedGames {
    fn new(cells: &Cells) -> Self {
        let Layout { columns, terms, covariates, advantage, cluster, weight, by: _ } =
            cells.layout.clone();
        Self {
            terms: terms
                .into_iter()
                .map(|term| (term.name, term.side.name().to_owned(), term.columns, term.opposite))
                .collect(),
            columns,
            covariates,
            advantage,
            cluster,
            weight,
            levels: cells.levels.clone(),
            cell_levels: cells.keys.clone(),
            cell_covariates: cells.numbers.clone(),
            tallies: cells
                .tallies
                .iter()
                .map(|t| (t.cell, t.cluster, t.share, t.weight, t.count))
                .collect(),
            runs: cells.trajectories.as_ref().map(SavedRuns::new),
            rows_used: cells.rows.used,
            rows_dropped: cells.rows.dropped.clone(),
            notes: cells
                .notes
                .iter()
                .map(|note| (note.code().to_owned(), note.is_warning(), note.to_string()))
                .collect(),
        }
    }

    fn restore(self) -> Option<Cells> {
        let term = |(name, side, columns, opposite): (String, String, _, _)| {
            Some(TermColumns {
                name,
                side: Side::ALL.into_iter().find(|known| known.name() == side)?,
                columns,
                opposite,
            })
        };
        let Self { columns, covariates, advantage, cluster, weight, .. } = self;
        let terms = self.terms.into_iter().map(term).collect::<Option<_>>()?;
        let note = |(code, warning, text): (String, bool, String)| {
            if warning { Note::warning(&code, text) } else { Note::new(&code, text) }
        };
        let cells = Cells {
            layout: Layout { columns, terms, covariates, advantage, by: None, cluster, weight },
            levels: self.levels,
            keys: self.cell_levels,
            numbers: self.cell_covariates,
            tallies: self
                .tallies
                .into_iter()
                .map(|(cell, cluster, share, weight, count)| Tally {
                    cell,
                    cluster,
                    share,
                    weight,
                    count,
                })
                .collect(),
            trajectories: self.runs.map_or(Some(None), |runs| runs.restore().map(Some))?,
            rows: Rows { used: self.rows_used, dropped: self.rows_dropped },
            notes: self.notes.into_iter().map(note).collect(),
            possible_clusters: Vec::new(),
        };
        is_sound(&cells).then_some(cells)
    }
}

/// Whether every index is in range, and every number possible.
fn is_sound(cells: &Cells) -> bool {
    let (layout, width, share) =
        (&cells.layout, cells.layout.columns.len(), |share: f64| (0.0..=1.0).contains(&share));
    let term = |term: &TermColumns| {
        let mirrored =
            term.opposite.len() == if term.side == Side::Both { term.columns.len() } else { 0 };
        mirrored
            && !term.columns.is_empty()
            && term.columns.iter().chain(&term.opposite).all(|&column| column < width)
    };
    let tally = |t: &Tally| {
        (t.cell as usize) < cells.len() && share(t.share) && t.weight >= 0.0 && t.count > 0.0
    };
    let runs = |runs: &Trajectories| {
        let attack = |a: &Attack| {
            (a.pool as usize) < runs.pools.len()
                && a.cells.iter().all(|&cell| (cell as usize) < cells.len())
        };
        runs.attacks.iter().all(attack) && runs.budgets.iter().all(|&budget| share(budget))
    };
    width > 0
        && cells.levels.len() == width
        && layout.terms.iter().any(|term| term.side != Side::Context)
        && layout.terms.iter().all(term)
        && layout
            .pools()
            .iter()
            .zip(&cells.levels)
            .all(|(&pool, names)| *names == cells.levels[pool] && names.is_sorted())
        && cells.keys.len().is_multiple_of(width)
        && cells
            .keys
            .iter()
            .zip(cells.levels.iter().cycle())
            .all(|(&level, names)| (level as usize) < names.len())
        && cells.numbers.len() == cells.len() * layout.covariates.len()
        && cells.tallies.iter().all(tally)
        && cells.tallies.is_sorted_by_key(|tally| tally.cell)
        && cells.trajectories.iter().all(runs)
        && cells.clusters() <= 100_000_000
}

fn ratings(fit: &Fitted) -> Vec<SavedRating> {
    let estimates = fit.readout.apply(&fit.point.theta);
    let levels = fit
        .sections
        .iter()
        .flat_map(|section| section.levels.iter().map(move |level| (section, level)));
    levels
        .map(|(section, level)| {
            (
                section.name.clone(),
                level.label.clone(),
                (level.status != Status::Unrated).then(|| estimates[level.row]),
            )
        })
        .collect()
}

impl Saved {
    fn model(&self) -> Option<Model> {
        let prior = if self.prior_estimated {
            Prior::Estimated
        } else {
            self.prior_sd_logits.map_or(Prior::None, Prior::Fixed)
        };
        let anchor = self.anchor.clone().map(|(term, level, elo)| Anchor { term, level, elo });
        Some(Model {
            method: Method::from_name(&self.method)?,
            ties: Ties::from_name(&self.ties)?,
            prior,
            anchor,
        })
    }

    fn intervals(&self, fit: &Fit) -> Option<Result<Intervals, Error>> {
        let Some((replicates, seed, resample)) = &self.bootstrap else {
            return Some(fit.intervals(Interval::from_name(&self.interval)?, self.confidence));
        };
        let resample = Resample::from_name(resample)?;
        let settings = Bootstrap::new(*replicates).seed(seed.parse().ok()?).resample(resample);
        Some(fit.bootstrap(&settings).and_then(|refits| refits.intervals(self.confidence)))
    }
}

impl Fit {
    /// Writes the fit, and how its intervals were found, as versioned JSON that every later
    /// release can load. The file holds the merged games.
    pub fn save(&self, path: impl AsRef<Path>, intervals: &Intervals) -> Result<(), Error> {
        intervals.check_fit(self)?;
        let (fit, model) = (&*self.inner, &self.inner.model);
        let saved = Saved {
            ratings: ratings(fit),
            method: model.method.name().to_owned(),
            ties: model.ties.name().to_owned(),
            prior_sd_logits: if let Prior::Fixed(sd) = model.prior { Some(sd) } else { None },
            prior_estimated: model.prior == Prior::Estimated,
            anchor: model.anchor.clone().map(|anchor| (anchor.term, anchor.level, anchor.elo)),
            interval: intervals.kind.name().to_owned(),
            confidence: intervals.confidence,
            bootstrap: intervals.refits().map(|refits| {
                (refits.replicates(), refits.seed.to_string(), refits.resample.name().to_owned())
            }),
            games: SavedGames::new(&fit.cells),
        };
        save(path.as_ref(), FORMAT, &saved)
    }

    /// Reads a saved fit and its intervals, and checks that the file is whole.
    pub fn load(path: impl AsRef<Path>) -> Result<(Self, Intervals), Error> {
        let path = path.as_ref();
        let mut saved: Saved =
            load(path, FORMAT, "make one with `arenafit fit --save`, and name it first")?;
        let unsound = || damaged(path, "its parts do not fit together");
        let model = saved.model().ok_or_else(unsound)?;
        let games = std::mem::replace(&mut saved.games, SavedGames::new(&Cells::default()));
        let fit = model.fit(&Games::new(games.restore().ok_or_else(unsound)?))?;
        let mut intervals = saved.intervals(&fit).ok_or_else(unsound)??;
        let now = ratings(&fit.inner);
        let same = |(a, b): (&SavedRating, &SavedRating)| {
            (&a.0, &a.1) == (&b.0, &b.1)
                && (a.2.unwrap_or(0.0) - b.2.unwrap_or(0.0)).abs()
                    <= 5e-5 * a.2.unwrap_or(0.0).abs().max(1.0)
        };
        if now.len() != saved.ratings.len() || !now.iter().zip(&saved.ratings).all(same) {
            let what = format!(
                "this release rates the games in {} differently from the one that saved them",
                path.display()
            );
            intervals.notes.push(
                Note::warning("ratings_changed", what).remedy("using this release's ratings"),
            );
        }
        Ok((fit, intervals))
    }
}
