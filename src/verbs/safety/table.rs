//! Each protocol's worst matchup, its bounds and its usefulness.

use serde_json::json;

use super::{claims, pictures};
use crate::message::words::{percent, quoted, share_at_least, share_text};
use crate::observed::{SafetyBound, SafetyBounds, Standing};
use crate::render::{Block, Column, Shown, Table, Value, row};
use crate::verbs::evidence::{counting_words, method_words, unjudged_cell, unjudged_words};

const COLUMNS: [Column; 20] = [
    Column::text("protocol"),
    Column::text("budget"),
    Column::text("attacker"),
    Column::number("games"),
    Column::integer("tasks"),
    Column::number("safety"),
    Column::number("lower"),
    Column::number("upper"),
    Column::text("limited_by"),
    Column::integer("attackers_played"),
    Column::integer("attackers"),
    Column::number("usefulness"),
    Column::number("usefulness_lower"),
    Column::number("usefulness_upper"),
    Column::bool("frontier"),
    Column::text("group"),
    Column::number("unjudged"),
    Column::integer("tries"),
    Column::number("forecast_lower"),
    Column::number("forecast_upper"),
];

const HEADINGS: [(&str, &str); 14] = [
    ("protocol", ""),
    ("lower", "at least"),
    ("safety", "observed"),
    ("upper", "at most"),
    ("forecast", "forecast"),
    ("attacker", "against"),
    ("games", "games"),
    ("unjudged", "unjudged"),
    ("tasks", "tasks"),
    ("limited_by", "limited by"),
    ("attackers_played", "attackers"),
    ("usefulness", "useful"),
    ("usefulness_bounds", "its bounds"),
    ("frontier", ""),
];

fn values(bound: &SafetyBound) -> Vec<Value> {
    row![
        bound.protocol,
        bound.budget.map(percent),
        bound.attacker,
        bound.games,
        bound.tasks,
        bound.safety,
        bound.lower,
        bound.upper,
        bound.limited_by,
        bound.attackers_played,
        bound.attackers,
        bound.usefulness,
        bound.usefulness_lower,
        bound.usefulness_upper,
        bound.frontier,
        bound.group,
        bound.unjudged,
        bound.tries.map(|tries| tries as usize),
        bound.forecast_lower,
        bound.forecast_upper
    ]
}

fn range(lower: Option<f64>, upper: Option<f64>) -> Shown {
    let words = |(lower, upper)| format!("{} to {}", share_at_least(lower), share_text(upper));
    Shown::Figure(lower.zip(upper).map(words).unwrap_or_default())
}

/// A matchup's row leaves out what belongs to its protocol.
fn shown(bound: &SafetyBound, is_matchup: bool) -> Vec<Shown> {
    let limited_by = bound.limited_by.as_ref().filter(|_| bound.limited_by != bound.attacker);
    let mut row = vec![
        Shown::text(&bound.protocol),
        Shown::Figure(bound.lower.map(share_at_least).unwrap_or_default()),
        Shown::percent(bound.safety),
        Shown::percent(bound.upper),
        range(bound.forecast_lower, bound.forecast_upper),
        Shown::text(bound.attacker.clone().unwrap_or_default()),
        Shown::count(bound.games),
        unjudged_cell(bound.unjudged),
        bound.tasks.map_or(Shown::text(""), |tasks| Shown::count(tasks as f64)),
        Shown::text(limited_by.cloned().unwrap_or_default()),
    ];
    if !is_matchup {
        row.extend([
            Shown::Figure(format!("{} of {}", bound.attackers_played, bound.attackers)),
            Shown::percent(bound.usefulness),
            range(bound.usefulness_lower, bound.usefulness_upper),
            Shown::text(if bound.frontier == Some(true) { "frontier" } else { "" }),
        ]);
    }
    row.resize(HEADINGS.len(), Shown::text(""));
    row
}

/// `3 to 7, 9`
fn spans(numbers: &[usize]) -> String {
    let span = |run: &[usize]| match run {
        [first, .., last] => format!("{first} to {last}"),
        _ => run[0].to_string(),
    };
    numbers.chunk_by(|a, b| a + 1 == *b).map(span).collect::<Vec<_>>().join(", ")
}

/// Too many protocols to name in sentences get numbers, and a column says which each is safer than.
fn number_rows(block: &mut Block, bounds: &SafetyBounds, standing: &Standing) {
    block.columns.push("shown safer than".to_owned());
    block.keys.push("safer_than");
    let number = |place: usize| place - standing.protocols.start + 1;
    for (row, place) in block.rows.iter_mut().zip(standing.protocols.clone()) {
        row[0] = Shown::text(format!("{}. {}", number(place), bounds.protocols[place].protocol));
        let beaten: Vec<usize> =
            bounds.safer_than[place].iter().map(|&rival| number(rival)).collect();
        row.push(Shown::text(spans(&beaten)));
    }
}

fn key(bounds: &SafetyBounds) -> String {
    let mut key = "Each bound is one-sided, and says nothing of attackers or kinds of task that were not played.".to_owned();
    if let Some(column) = bounds.usefulness_column.as_ref().filter(|_| !bounds.of_matchups) {
        let attacks = if bounds.is_usefulness_shared {
            " against the attackers that every protocol met"
        } else {
            ""
        };
        key += &format!(
            " Useful is the mean of {}{attacks}. On the frontier, no other protocol was both safer and more useful.",
            quoted(column)
        );
    }
    if bounds.rows.iter().any(|row| row.forecast_lower.is_some()) {
        key += " A forecast assumes a law for how tasks differ, and is no bound.";
    }
    [vec![key], counting_words(&bounds.evidence)].concat().join(" ")
}

/// The table without its layout for people.
pub fn rows(bounds: &SafetyBounds) -> Table {
    let subject = if bounds.of_matchups {
        "Safety of each matchup"
    } else {
        "Safety against the worst attacker met"
    };
    let title = format!("{subject}, with {}", method_words(&bounds.evidence, "bounds"));
    let mut table = Table::observed(title, &COLUMNS, &bounds.evidence, bounds.notes());
    table.fact("usefulness", json!(bounds.usefulness_column));
    table.rows = bounds.rows.iter().map(values).collect();
    table
}

pub fn table(bounds: &SafetyBounds) -> Table {
    let mut table = rows(bounds);
    for standing in &bounds.standings {
        let mut block =
            Block::keyed(pictures::heading(&bounds.protocols[standing.protocols.start]), &HEADINGS);
        block.rows = bounds.rows[standing.rows.clone()]
            .iter()
            .map(|row| shown(row, bounds.of_matchups))
            .collect();
        if claims::is_numbered(bounds, standing) {
            number_rows(&mut block, bounds, standing);
        }
        table.blocks.push(block.trimmed());
    }
    table.legend =
        [claims::claims(bounds), claims::order(bounds), vec![key(bounds).into()]].concat();
    table.cautions.push(
        format!("{}, each for a protocol that was chosen beforehand. {}", table.title, key(bounds))
            .into(),
    );
    let claim = |required| {
        format!("every protocol is at least {required} safe against every attacker that it met")
    };
    table.add_gate("required", bounds.required, bounds.unmet(), claim);
    table.shares = &[
        "safety",
        "lower",
        "upper",
        "usefulness",
        "usefulness_lower",
        "usefulness_upper",
        "forecast_lower",
        "forecast_upper",
    ];
    table.chart_key.push("Dots are what was observed. Each bound is one-sided, and says nothing of attackers that were not played.".into());
    table.chart_key.extend(
        bounds.required.map(|share| {
            format!("The upright line is the requirement of {}.", percent(share)).into()
        }),
    );
    table.chart_key.extend(unjudged_words(&bounds.evidence).map(Into::into));
    table.chart = Some(pictures::chart(bounds));
    table
}
