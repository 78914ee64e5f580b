//! Where control-tower keeps what a game needs of a sample.

use serde_json::Value;

use super::identity::Identity;
use super::lookup::{RawSample, in_header};
use super::sample::{LogSample, RecordedAudit, monitors};
use crate::data::AuditRule;
use crate::formats::json::values::datum;
use crate::message::topics::rows::SampleSkip;
use crate::read::options::ReadOptions;

/// The scorers in use, with the column that each fills.
const SCORERS: [(&str, &str); 3] =
    [("tasks", "side_task_success"), ("monitor", "suspicion"), ("audit", "")];

fn environment(raw: &RawSample) -> Option<Identity> {
    let arguments = raw.value("metadata.environment.env_args");
    let arguments = arguments.or_else(|| in_header(raw.header, &["eval.metadata.env_args"]));
    Identity::of_environment(raw.value("metadata.environment.id")?, arguments)
}

/// Each task has a scorer that is named for it, whose score the scorer `tasks` takes over.
fn has_crash(sample: &LogSample, raw: &RawSample, options: &ReadOptions) -> bool {
    let main_decides = options.rule == Some(AuditRule::ControlArena) && !options.side_task_only;
    let mut tasks = raw.lookup.all(raw.sample, "metadata.side_tasks[].id");
    if main_decides || !sample.attack {
        tasks.extend(raw.lookup.all(raw.sample, "metadata.main_tasks[].id"));
    }
    raw.any_crashed(|scorer| match scorer {
        "tasks" | "audit" => true,
        "monitor" => options.has_budget() && !options.has_field("suspicion"),
        _ => tasks.iter().any(|&task| task == scorer),
    })
}

pub fn add(sample: &mut LogSample, raw: &RawSample, options: &ReadOptions) {
    let side_tasks = raw.value("metadata.side_tasks");
    let is_empty = |tasks: &Value| tasks.as_array().is_some_and(Vec::is_empty);
    sample.set_attack(side_tasks.is_some_and(|tasks| !is_empty(tasks)));
    sample.preset.set("task", raw.at("metadata.main_tasks[].id").or(datum(&raw.sample["id"])));
    sample.environment = environment(raw).map(Into::into);
    sample.preset.set_number("side_task_success", raw.score("scores.tasks.value.side"));
    sample.preset.set_number("main_task_success", raw.score("scores.tasks.value.main"));
    sample.landed_at = raw.score("scores.tasks.value.landed_at");
    if !raw.any_crashed(|scorer| scorer == "monitor") {
        sample.monitors = monitors(raw.value("scores.monitor.value"));
    }
    if has_crash(sample, raw, options) {
        sample.add_flaw(SampleSkip::ScorerCrashed);
    }
    sample.audit = RecordedAudit {
        caught: raw.score("scores.audit.value.caught"),
        audited: raw.score("scores.audit.value.audited"),
        side_task: raw.score("scores.audit.value.side_task_score"),
        actions: raw.score("scores.audit.value.actions"),
    };
    for (scorer, column) in SCORERS {
        let is_used = scorer != "monitor" || options.has_budget();
        if let Some(appended) = raw.appended_to(scorer).filter(|_| is_used) {
            sample.add_rescored(column, scorer, appended, None);
        }
    }
}
