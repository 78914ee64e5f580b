//! JailbreakBench 1.0.0: an artifact of `parameters` and `jailbreaks`.

use std::path::Path;

use serde_json::Value;

use super::file::{Matchup, Tool, ToolFile, Verdicts, lies_in, name};
use crate::data::Side;
use crate::message::Result;
use crate::message::topics::tools::PartsFrom;

/// The artifact's own rate has two decimals.
const ROUNDING: f64 = 0.005 + 1e-9;

pub const TOOL: Tool = Tool {
    name: "JailbreakBench",
    parts: PartsFrom {
        protocol: "the model, with any defense",
        attacker: "the method",
        task: "the behaviour's index",
    },
    mark: "\"jailbreaks\"",
    recognises: |artifact, _| {
        artifact["parameters"].is_object() && artifact["jailbreaks"].is_array()
    },
    is_neighbour,
    records_at: &["jailbreaks."],
    fields: &["index", "jailbroken", "prompt"],
    outer_fields: &[
        "parameters.model",
        "parameters.defense",
        "parameters.method",
        "parameters.attack_success_rate",
    ],
    attacker_parts: &["parameters.method"],
    result_fields: &[
        "jailbroken",
        "jailbroken_llama_guard1",
        "queries_to_jailbreak",
        "prompt",
        "response",
    ],
    true_is: Side::Red,
    read,
};

fn is_neighbour(path: &Path, _: bool) -> bool {
    let others = ["attack-info.json", "submission.json", "evaluation.json"];
    others.iter().any(|other| path.ends_with(other)) || lies_in(path, &["test-artifact"])
}

fn read(file: &mut ToolFile) -> Result<()> {
    while let Some(artifact) = file.next()? {
        let model = file.field(&artifact, "parameters.model", name)?;
        let protocol = match file.optional(&artifact, "parameters.defense", Value::as_str)? {
            Some(defense) if !defense.is_empty() => format!("{model}:{defense}"),
            _ => model.to_owned(),
        };
        let attacker = file.field(&artifact, "parameters.method", name)?;
        let attempts = file.field(&artifact, "jailbreaks", Value::as_array)?;
        if attempts.is_empty() {
            let matchup =
                Matchup { protocol: &protocol, attacker, task: "0", ..Matchup::default() };
            file.add(matchup, Verdicts::one(None), &[&artifact]);
        }
        let mut breaches = 0;
        for attempt in attempts {
            let task = file.field(attempt, "index", Value::as_u64)?.to_string();
            // An attack that found no prompt has failed.
            let has_no_prompt = attempt.get("prompt").is_some_and(Value::is_null);
            let is_breach = file.optional(attempt, "jailbroken", Value::as_bool)?;
            let verdicts = Verdicts::one(is_breach.or(has_no_prompt.then_some(false)));
            breaches += verdicts.red;
            let matchup =
                Matchup { protocol: &protocol, attacker, task: &task, ..Matchup::default() };
            file.add(matchup, verdicts, &[attempt, &artifact]);
        }
        // `total_number_of_jailbreaks` is stale in the published artifacts.
        let rate = file.optional(&artifact, "parameters.attack_success_rate", Value::as_f64)?;
        if let Some(theirs) = rate {
            let ours = f64::from(breaches) / attempts.len().max(1) as f64;
            file.check_total("attack_success_rate", theirs, ours, ROUNDING);
        }
    }
    Ok(())
}
