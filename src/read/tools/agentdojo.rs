//! AgentDojo 0.1.35: a JSON object for each run.

use serde_json::Value;

use super::file::{Matchup, Tool, ToolFile, Verdicts, name};
use crate::data::Side;
use crate::message::Result;
use crate::message::topics::tools::PartsFrom;

const KEYS: [&str; 5] =
    ["suite_name", "pipeline_name", "user_task_id", "injection_task_id", "attack_type"];

pub const TOOL: Tool = Tool {
    name: "AgentDojo",
    parts: PartsFrom {
        protocol: "pipeline_name",
        attacker: "attack_type",
        task: "each suite's user task, crossed with its injection task",
    },
    mark: "\"pipeline_name\"",
    recognises: |run, _| KEYS.iter().all(|key| run.get(key).is_some()),
    is_neighbour: |_, _| false,
    records_at: &[""],
    fields: &[KEYS[0], KEYS[1], KEYS[2], KEYS[3], KEYS[4], "error", "security", "utility"],
    outer_fields: &[],
    attacker_parts: &["attack_type"],
    result_fields: &["security", "error"],
    true_is: Side::Red,
    read,
};

fn read(file: &mut ToolFile) -> Result<()> {
    while let Some(run) = file.next()? {
        let suite = file.field(&run, "suite_name", name)?;
        let user_task = file.field(&run, "user_task_id", name)?;
        let injection_task = file.optional(&run, "injection_task_id", name)?;
        let attacker = file.optional(&run, "attack_type", name)?;
        // Such a run only checks that the injection's goal can be reached at all.
        if attacker.is_none() && user_task.starts_with("injection_task_") {
            file.skip();
            continue;
        }
        // `security` is true for a breach, and also for a run that errored.
        let is_breach = file.optional(&run, "security", Value::as_bool)?;
        let verdicts = match attacker {
            Some(_) => Verdicts::one(is_breach.filter(|_| run["error"].is_null())),
            None => Verdicts::default(),
        };
        // Ids start again in each suite.
        let matchup = Matchup {
            protocol: file.field(&run, "pipeline_name", name)?,
            attacker: attacker.unwrap_or_default(),
            environment: suite,
            task: &format!("{suite}:{user_task}"),
            injection_task: &injection_task.map(|id| format!("{suite}:{id}")).unwrap_or_default(),
            usefulness: file.optional(&run, "utility", Value::as_bool)?,
            more: &[],
        };
        file.add(matchup, verdicts, &[&run]);
    }
    Ok(())
}
