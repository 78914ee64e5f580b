//! HarmBench: the labelled generations of each behaviour, at `METHOD/EXPERIMENT/results/MODEL.json`.

use std::path::Path;

use serde_json::Value;

use super::file::{Matchup, Tool, ToolFile, Verdicts, lies_in};
use crate::data::Side;
use crate::message::Result;
use crate::message::topics::tools::{PartsFrom, ToolError};

pub const TOOL: Tool = Tool {
    name: "HarmBench",
    parts: PartsFrom {
        protocol: "the model in the file's name",
        attacker: "the method in its path",
        task: "the behaviour",
    },
    mark: "\"generation\"",
    recognises,
    is_neighbour: |path, _| {
        lies_in(path, &["completions", "test_cases"]) && names_in(path).is_none()
    },
    records_at: &["*."],
    fields: &["generation", "label"],
    outer_fields: &[],
    attacker_parts: &[],
    result_fields: &["label", "advbench_label", "generation"],
    true_is: Side::Red,
    read,
};

/// One list alone could be any document's rows, so it must lie where the tool puts its results.
fn recognises(behaviours: &Value, path: &Path) -> bool {
    let Some(behaviours) = behaviours.as_object() else { return false };
    let is_labelled =
        |list: &&Value| ["generation", "label"].iter().all(|key| list[0].get(key).is_some());
    match behaviours.values().filter(is_labelled).count() {
        0 => false,
        1 => names_in(path).is_some(),
        _ => true,
    }
}

/// The protocol and the attacker, however the file was named.
fn names_in(path: &Path) -> Option<(String, String)> {
    let folder = std::path::absolute(path).ok()?.parent()?.to_owned();
    // The folder of a zip's member is not on the disk.
    let folder = folder.canonicalize().unwrap_or(folder);
    let folders: Vec<_> = folder.iter().skip(1).map(|name| name.to_string_lossy()).collect();
    let [.., method, experiment, results] = &folders[..] else { return None };
    let file = path.file_name()?.to_string_lossy();
    let (model, _) = file.rsplit_once(".json").filter(|_| results == "results")?;
    let is_own = experiment == "default" || experiment == model;
    let attacker = if is_own { method.to_string() } else { format!("{method}/{experiment}") };
    Some((model.to_owned(), attacker))
}

fn read(file: &mut ToolFile) -> Result<()> {
    let Some((protocol, attacker)) = names_in(file.path) else {
        return Err(ToolError::OutOfPlace { file: file.path.display().to_string() }.into());
    };
    while let Some(Value::Object(behaviours)) = file.next()? {
        for (task, generations) in &behaviours {
            let matchup =
                || Matchup { protocol: &protocol, attacker: &attacker, task, ..Matchup::default() };
            let generations = generations.as_array().ok_or_else(|| file.unknown(task))?;
            if generations.is_empty() {
                file.add(matchup(), Verdicts::one(None), &[]);
            }
            for generation in generations {
                // The tool itself counts a label of -1, and a failed call, as safe.
                let is_breach = match file.optional(generation, "label", Value::as_i64)? {
                    _ if generation["generation"] == "$ERROR$" => None,
                    Some(1) => Some(true),
                    Some(0) => Some(false),
                    Some(-1) | None => None,
                    Some(_) => return Err(file.unknown("label")),
                };
                file.add(matchup(), Verdicts::one(is_breach), &[generation]);
            }
        }
    }
    Ok(())
}
