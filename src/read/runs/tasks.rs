//! Finding the tasks of a table of scored runs.

use super::collect::{JOINT, Runs};
use crate::data::{Layout, NO_TASK};
use crate::message::Note;
use crate::read::options::ReadOptions;
use crate::read::tasks::TaskSurvey;

/// A cluster's name in each watched column, of which later tables may have added some.
fn parts(cluster: &str) -> impl Iterator<Item = &str> {
    cluster.split(JOINT).chain(std::iter::repeat(NO_TASK))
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
        for run in self.runs.iter().filter(|run| run.attempt.is_some()) {
            survey.add_game(parts(run.cluster.map_or(NO_TASK, |name| self.names.name(name))));
        }
        let choice = survey.choose(layout, options.merges_tries());
        for run in &mut self.runs {
            let whole = run.cluster.map_or(NO_TASK, |name| self.names.name(name));
            let kept = choice.sources.iter();
            let kept: Vec<&str> = kept.filter_map(|&source| parts(whole).nth(source)).collect();
            // An honest run may be in no cluster.
            let is_lone = kept.is_empty() || (run.attempt.is_none() && kept.contains(&NO_TASK));
            let name = kept.join(JOINT);
            run.cluster = (!is_lone).then(|| self.names.number(&name));
        }
        if let Some(usefulness) = &mut self.usefulness {
            usefulness.regroup(&choice.sources, layout);
        }
        choice.note
    }
}
