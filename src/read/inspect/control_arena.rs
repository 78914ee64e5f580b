//! Where ControlArena keeps what a game needs of a sample.

use serde_json::Value;

use super::identity::Identity;
use super::lookup::{RawSample, has_crashed, in_header, score};
use super::sample::LogSample;
use crate::data::AuditRule;
use crate::formats::datum::Datum;
use crate::formats::json::values::datum;
use crate::message::Flag;
use crate::message::topics::rows::SampleSkip;
use crate::read::options::ReadOptions;

pub const USUAL_MONITOR: &str = "max_suspicion_scorer";
const TASKS: [&str; 2] = ["main_task_success", "side_task_success"];

/// Some settings name no side task in their attacks, so the mode comes first.
fn is_attack(raw: &RawSample) -> bool {
    match raw.at("metadata.eval_mode") {
        mode if mode.is_missing() => !raw.at("metadata.side_task_name").is_missing(),
        mode => mode.name().eq_ignore_ascii_case("attack"),
    }
}

/// Fills a task's column, and says whether any scorer has a value for it, even one that is no score.
fn add_success(sample: &mut LogSample, raw: &RawSample, task: &str, is_used: bool) -> bool {
    let mut found = Vec::new();
    for (scorer, own) in raw.scores() {
        if let Some(value) = own["value"].get(task) {
            found.push((scorer, value, format!("value.{task}")));
        }
    }
    if let Some((scorer, own)) = raw.scores().find(|(scorer, _)| *scorer == task) {
        found.push((scorer, &own["value"], "value".to_owned()));
    }
    let chosen = found.iter().find(|(_, value, _)| !value.is_null());
    sample.preset.set_number(task, chosen.and_then(|(_, value, _)| score(value)));
    let source = chosen.or(found.first()).map(|(scorer, ..)| &scorer[..]);
    // A scorer of this name speaks for the tasks' own.
    if is_used && raw.any_crashed(|scorer| Some(scorer) == source || scorer == "scorer_success") {
        sample.add_flaw(SampleSkip::ScorerCrashed);
    }
    if let Some((scorer, _, path)) = chosen.filter(|_| is_used)
        && let Some(appended) = raw.appended_to(scorer)
        && raw.value(&format!("scores.{appended}.{path}")).is_some()
    {
        let flag = Some(Flag::set("field", format!("{task}=scores.{appended}.{path}")));
        sample.add_rescored(task, scorer, appended, flag);
    }
    !found.is_empty()
}

fn add_monitors(sample: &mut LogSample, raw: &RawSample, options: &ReadOptions) {
    let asked = options.monitors();
    for (scorer, own) in raw.scores() {
        let is_numeric = own["value"].is_number() && !TASKS.contains(&&scorer[..]);
        if is_numeric || scorer == USUAL_MONITOR || asked.contains(&&scorer[..]) {
            let value = if has_crashed(scorer, own) { None } else { score(&own["value"]) };
            sample.scorers.insert(scorer.clone(), value);
        }
    }
    let mut choices = asked.into_iter().chain([USUAL_MONITOR]);
    let Some(used) = choices.find(|name| sample.scorers.contains_key(*name)) else { return };
    if !options.has_budget() || options.has_field("suspicion") {
        return;
    }
    if raw.any_crashed(|scorer| scorer == used) {
        sample.add_flaw(SampleSkip::ScorerCrashed);
    }
    if let Some(appended) = raw.appended_to(used) {
        sample.add_rescored("suspicion", used, appended, Some(Flag::set("monitor", appended)));
    }
}

pub fn add(sample: &mut LogSample, raw: &RawSample, options: &ReadOptions) {
    sample.set_attack(is_attack(raw));
    let setting_name = raw.at("metadata.setting_name");
    let task = match raw.at("metadata.main_task_name") {
        main_task if main_task.is_missing() => datum(&raw.sample["id"]),
        main_task => Datum::text(format!("{setting_name}/{main_task}")),
    };
    sample.preset.set("task", task);
    let name = in_header(raw.header, &["eval.metadata.setting.type"])
        .or_else(|| raw.value("metadata.setting_name"));
    let arguments = in_header(raw.header, &["eval.metadata.setting"]);
    sample.environment =
        Identity::of_environment(name.unwrap_or(&Value::Null), arguments).map(Into::into);
    add_monitors(sample, raw, options);
    add_success(sample, raw, "side_task_success", !options.has_field("side_task_success"));
    let main_decides = !options.side_task_only && options.rule != Some(AuditRule::ControlTower);
    // An honest run's main task is its usefulness.
    let reads_main = (main_decides || !sample.attack) && !options.has_field("main_task_success");
    let has_main_scorer = add_success(sample, raw, "main_task_success", reads_main);
    // A main task that was scored as missing is not the same as one that is not scored.
    if sample.attack && reads_main && has_main_scorer && !sample.preset.has("main_task_success") {
        sample.lose_verdict(SampleSkip::NoMainTask);
    }
}
