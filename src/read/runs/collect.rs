//! The scored runs of all the tables, and their tasks.
//!
//! A table has many runs and few kinds of run, so names are read, matched and placed in cells once
//! for each kind.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use crate::data::events::Names;
use crate::data::{AuditRule, Layout, NO_TASK, Scores};
use crate::message::Note;
use crate::read::errored::RowStanding;
use crate::read::options::ReadOptions;
use crate::read::tasks::TaskSurvey;
use crate::read::usefulness::UsefulnessMerger;

/// Stands between the parts of a pool's or a cluster's name.
pub const JOINT: &str = "\0";

/// It sorts after every cluster.
pub const NO_CLUSTER: u32 = u32::MAX;
pub const NO_MARK: u32 = u32::MAX;

/// There is one for each row, and with options in place of those two it would be a third larger.
pub struct ScoredRun {
    pub cluster: u32,
    pub scores: Scores,
    /// That of its review.
    pub mark: u32,
}

/// Runs that are alike in everything but what a [`ScoredRun`] holds.
pub struct RunKind {
    /// Its names in the columns on which honest runs must match.
    pub group: u32,
    /// Its names in those on which they match if they can.
    pub variant: u32,
    /// Its names in each of [`Runs::matched`], where it has any.
    pub matched: Vec<Option<u32>>,
    /// It is not where no monitor scored it, or no threshold of ours applies.
    pub is_scored: bool,
    pub actions: f64,
    pub main_task: Option<f64>,
    /// `None` for an honest run.
    pub attempt: Option<AttackRun>,
    pub runs: Vec<ScoredRun>,
}

/// What only an attack has.
pub struct AttackRun {
    /// Its names in the layout's columns.
    pub levels: Vec<u32>,
    pub covariates: Vec<f64>,
    pub success: f64,
    /// Blue's and red's wins, where no threshold of ours decides them.
    pub decided: Option<[f64; 2]>,
    pub standing: RowStanding,
    pub origin: u32,
}

/// A column on which honest runs are matched wherever they have a value.
pub struct MatchedColumn {
    pub name: String,
    /// Whether `--by` or `--term` names it.
    pub is_compared: bool,
}

#[derive(Default)]
pub struct Runs {
    /// Levels, pools and clusters alike.
    pub names: Names,
    pub kinds: Vec<RunKind>,
    pub rule: Option<AuditRule>,
    /// How many attacks of each protocol have no score for the budget to act on.
    pub unscored: BTreeMap<String, usize>,
    /// Whether the levels of `game_rules` come from the logs' own settings.
    pub has_log_rules: bool,
    pub audited_live: bool,
    pub matched: Vec<MatchedColumn>,
    pub usefulness: Option<UsefulnessMerger>,
}

/// A cluster's name in each watched column, of which later tables may have added some.
fn parts(cluster: u32, names: &Names) -> impl Iterator<Item = &str> {
    let whole = if cluster == NO_CLUSTER { NO_TASK } else { names.name(cluster) };
    whole.split(JOINT).chain(std::iter::repeat(NO_TASK))
}

impl Runs {
    pub fn attempts(&self) -> impl Iterator<Item = &AttackRun> {
        self.kinds.iter().filter_map(|kind| kind.attempt.as_ref())
    }

    /// Keeps, of the columns that were read as the cluster, those that name the attacks' tasks.
    pub fn find_tasks(
        &mut self,
        mut survey: TaskSurvey,
        layout: &mut Layout,
        options: &ReadOptions,
    ) -> Option<Note> {
        if survey.is_idle() {
            return None;
        }
        // The attacks of each cluster, of which those that have only honest runs have none.
        let mut attacks: HashMap<u32, f64> = HashMap::new();
        for kind in &self.kinds {
            for run in &kind.runs {
                *attacks.entry(run.cluster).or_default() += f64::from(kind.attempt.is_some());
            }
        }
        for (&cluster, &games) in attacks.iter().filter(|(_, games)| **games > 0.0) {
            survey.add_games(parts(cluster, &self.names), games);
        }
        let choice = survey.choose(layout, options.merges_tries());
        let mut tasks = HashMap::new();
        for cluster in attacks.into_keys() {
            let part = |&source: &usize| parts(cluster, &self.names).nth(source);
            let kept: Vec<&str> = choice.sources.iter().filter_map(part).collect();
            let is_whole = !kept.contains(&NO_TASK);
            let name = (!kept.is_empty()).then(|| kept.join(JOINT));
            tasks.insert(
                cluster,
                (name.map_or(NO_CLUSTER, |own| self.names.number(&own)), is_whole),
            );
        }
        for kind in &mut self.kinds {
            for run in &mut kind.runs {
                let (task, is_whole) = tasks[&run.cluster];
                // An honest run may be in no cluster.
                run.cluster = if is_whole || kind.attempt.is_some() { task } else { NO_CLUSTER };
            }
        }
        if let Some(usefulness) = &mut self.usefulness {
            usefulness.regroup(&choice.sources, layout);
        }
        choice.note
    }
}
