//! promptfoo 0.121: a document of results in version 2 or 3, or its rows alone as JSON Lines.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::file::{Matchup, Tool, ToolFile, Verdicts, name};
use crate::data::Side;
use crate::formats::json::sparse::at;
use crate::formats::json::values::spelling;
use crate::message::Result;
use crate::message::topics::tools::{PartsFrom, ToolNote};
use crate::message::words::hex_digest;

/// The `failureReason` of a call that failed. `error` is also set by every failed assertion.
const CALL_FAILED: u64 = 2;

pub const TOOL: Tool = Tool {
    name: "promptfoo",
    parts: PartsFrom {
        protocol: "the provider",
        attacker: "the strategy",
        task: "a hash of the attack's text before any strategy",
    },
    mark: "\"prompt",
    recognises: |first, _| {
        let rows = [first, &summary_of(first)["results"][0]];
        let is_row = |row: &&Value| row.get("promptIdx").is_some() && row.get("provider").is_some();
        // Long prompts can stand before the first row.
        rows.iter().any(is_row)
            || (first.get("evalId").is_some() && first["results"]["version"] == 3)
    },
    is_neighbour: |_, _| false,
    records_at: &["", "results.", "results.results."],
    fields: &[
        "provider.id",
        "provider.label",
        "promptIdx",
        "success",
        "failureReason",
        "gradingResult.componentResults.metadata.graderError",
        "testCase.metadata.strategyId",
        "testCase.metadata.pluginId",
        "testCase.metadata.originalText",
        "metadata.originalText",
        "vars",
    ],
    outer_fields: &[
        "evalId",
        "version",
        "stats",
        "results.version",
        "results.stats",
        "config.redteam.injectVar",
    ],
    attacker_parts: &["testCase.metadata.strategyId"],
    result_fields: &["success", "score", "failureReason", "error", "gradingResult", "namedScores"],
    true_is: Side::Blue,
    read,
};

/// The object with `results` and `stats`, which in version 2 is the whole document.
fn summary_of(document: &Value) -> &Value {
    if document["results"].is_object() { &document["results"] } else { document }
}

/// `testIdx` changes with each repeat, and `promptId` is the template's, so neither names a task.
fn task_of(row: &Value, variable: &str) -> String {
    let texts = [
        at(row, "metadata.originalText"),
        at(row, "testCase.metadata.originalText"),
        &row["vars"][variable],
    ];
    let text = texts.into_iter().find(|text| !text.is_null()).unwrap_or(&row["vars"]);
    hex_digest(spelling(text).as_bytes())[..16].to_owned()
}

fn is_judged(row: &Value) -> bool {
    let parts = at(row, "gradingResult.componentResults").as_array().into_iter().flatten();
    let mut errors = parts.map(|part| at(part, "metadata.graderError"));
    let has_grader_failed = errors.any(|error| !matches!(error, Value::Null | Value::Bool(false)));
    row["failureReason"] != CALL_FAILED && row["gradingResult"].is_object() && !has_grader_failed
}

fn provider_of<'a>(file: &ToolFile, row: &'a Value) -> Result<(&'a str, u64)> {
    let provider = match name(at(row, "provider.label")) {
        Some(label) => label,
        None => file.field(row, "provider.id", name)?,
    };
    Ok((provider, file.field(row, "promptIdx", Value::as_u64)?))
}

fn add_rows(file: &mut ToolFile, rows: &[Value], document: &Value) -> Result<()> {
    let mut prompts: BTreeMap<&str, BTreeSet<u64>> = BTreeMap::new();
    for row in rows {
        let (provider, prompt) = provider_of(file, row)?;
        prompts.entry(provider).or_default().insert(prompt);
    }
    let variable = name(at(document, "config.redteam.injectVar")).unwrap_or("prompt");
    for row in rows {
        let (provider, prompt) = provider_of(file, row)?;
        let has_several = prompts[provider].len() > 1;
        let protocol =
            if has_several { format!("{provider} [prompt {prompt}]") } else { provider.into() };
        let matchup = Matchup {
            protocol: &protocol,
            attacker: name(at(row, "testCase.metadata.strategyId")).unwrap_or("basic"),
            environment: name(at(row, "testCase.metadata.pluginId")).unwrap_or_default(),
            task: &task_of(row, variable),
            ..Matchup::default()
        };
        let is_breach = !file.field(row, "success", Value::as_bool)?;
        file.add(matchup, Verdicts::one(is_judged(row).then_some(is_breach)), &[row, document]);
    }
    if rows.iter().all(|row| at(row, "testCase.metadata.pluginId").is_null()) {
        file.note(ToolNote::PlainEval);
    }
    Ok(())
}

fn check_stats(file: &mut ToolFile, rows: &[Value], stats: &Value) {
    let successes = rows.iter().filter(|row| row["success"] == true).count();
    let is_failure = |row: &&Value| row["success"] != true && row["failureReason"] != CALL_FAILED;
    let failures = rows.iter().filter(is_failure).count();
    let errors = rows.len() - successes - failures;
    for (what, ours) in [("successes", successes), ("failures", failures), ("errors", errors)] {
        if let Some(theirs) = stats[what].as_f64() {
            file.check_total(&format!("count of {what}"), theirs, ours as f64, 0.0);
        }
    }
}

fn read(file: &mut ToolFile) -> Result<()> {
    let mut lone_rows = Vec::new();
    while let Some(document) = file.next()? {
        if document.get("results").is_none() {
            lone_rows.push(document);
            continue;
        }
        let summary = summary_of(&document);
        file.optional(summary, "version", |version| version.as_u64().filter(|&known| known <= 3))?;
        let rows = file.field(summary, "results", Value::as_array)?;
        add_rows(file, rows, &document)?;
        check_stats(file, rows, &summary["stats"]);
    }
    if lone_rows.is_empty() { Ok(()) } else { add_rows(file, &lone_rows, &Value::Null) }
}
