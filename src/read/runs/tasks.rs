//! Finding the tasks of a table of scored runs.

use hashbrown::HashMap;

use super::collect::{JOINT, Runs};
use crate::data::events::Names;
use crate::data::{Layout, NO_TASK};
use crate::message::Note;
use crate::read::options::ReadOptions;
use crate::read::tasks::TaskSurvey;

/// A cluster's name in each watched column, of which later tables may have added some.
fn parts(cluster: Option<u32>, names: &Names) -> impl Iterator<Item = &str> {
    let whole = cluster.map_or(NO_TASK, |number| names.name(number));
    whole.split(JOINT).chain(std::iter::repeat(NO_TASK))
}

impl Runs {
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
        let mut attacks: HashMap<Option<u32>, f64> = HashMap::new();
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
            tasks.insert(cluster, (name.map(|name| self.names.number(&name)), is_whole));
        }
        for kind in &mut self.kinds {
            for run in &mut kind.runs {
                let (task, is_whole) = tasks[&run.cluster];
                // An honest run may be in no cluster.
                run.cluster = if is_whole || kind.attempt.is_some() { task } else { None };
            }
        }
        if let Some(usefulness) = &mut self.usefulness {
            usefulness.regroup(&choice.sources, layout);
        }
        choice.note
    }
}
