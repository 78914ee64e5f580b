//! Differences in safety, like for like.

use crate::message::words::{
    amount, count, fixed, names, percent, points, quoted, series, share_text,
};
use crate::observed::{Difference, Differences};
use crate::render::{Block, Chart, Column, Mark, Measure, Panel, Shown, Table, Value, row};
use crate::stats::Tries;
use crate::verbs::evidence::{counting_words, method_words, unjudged_cell};

const COLUMNS: [Column; 14] = [
    Column::text("term"),
    Column::text("level"),
    Column::text("versus"),
    Column::number("games"),
    Column::integer("tasks"),
    Column::number("safety"),
    Column::number("versus_safety"),
    Column::number("difference"),
    Column::number("lower"),
    Column::number("upper"),
    Column::bool("clear"),
    Column::bool("paired"),
    Column::text("group"),
    Column::number("unjudged"),
];

fn values(term: &str, pair: &Difference) -> Vec<Value> {
    row![
        term,
        pair.level,
        pair.versus,
        pair.games,
        pair.tasks,
        pair.safety,
        pair.versus_safety,
        pair.difference,
        pair.lower,
        pair.upper,
        pair.clear,
        pair.paired,
        pair.group,
        pair.unjudged
    ]
}

fn range(pair: &Difference) -> Option<String> {
    Some(format!("{} to {}", points(pair.lower?), points(pair.upper?)))
}

fn star(pair: &Difference) -> &'static str {
    if pair.clear == Some(true) { "*" } else { "" }
}

fn shown(pair: &Difference) -> Vec<Shown> {
    let [own, others] = pair.compared.map(|share| share_text((1.0 - share).max(0.0)));
    let figure = |number: Option<f64>| number.map_or(Shown::text(""), Shown::count);
    vec![
        Shown::text(&pair.level),
        Shown::text(&pair.versus),
        Shown::percent(pair.safety),
        Shown::percent(pair.versus_safety),
        Shown::Figure(pair.difference.map(points).unwrap_or_default()),
        Shown::Figure(range(pair).unwrap_or_default()),
        Shown::text(star(pair)),
        figure(pair.games),
        unjudged_cell(pair.unjudged),
        figure(pair.tasks.map(|tasks| tasks as f64)),
        Shown::Figure(if pair.is_partial() { format!("{own}, {others}") } else { String::new() }),
        Shown::text(match pair.paired {
            None => "never in equal conditions",
            Some(true) => "paired",
            Some(false) => "",
        }),
    ]
}

fn mark(pair: &Difference) -> Option<Mark> {
    Some(Mark {
        label: format!("{} less {}", pair.level, pair.versus),
        estimate: 100.0 * pair.difference?,
        intervals: vec![Some((100.0 * pair.lower?, 100.0 * pair.upper?))],
        caption: format!("{} ({}) {}", points(pair.difference?), range(pair)?, star(pair)),
    })
}

fn finding(pair: &Difference) -> Option<String> {
    let difference = pair.difference.filter(|_| pair.clear == Some(true))?;
    let place =
        if pair.group.is_empty() { String::new() } else { format!(" in {}", quoted(&pair.group)) };
    Some(format!(
        "{} is {} points {} than {}{place}",
        quoted(&pair.level),
        fixed(100.0 * difference.abs(), 1),
        if difference > 0.0 { "safer" } else { "less safe" },
        quoted(&pair.versus)
    ))
}

fn legend(differences: &Differences) -> Vec<String> {
    let findings: Vec<String> = differences.rows.iter().filter_map(finding).collect();
    let verdict = if findings.is_empty() {
        "No difference is clear. That does not show that there is none: the intervals say how large one could be.".to_owned()
    } else {
        format!("{}.", series(findings, 6))
    };
    let mut key = "Differences are in points of blue's safety".to_owned();
    if !differences.held_equal.is_empty() {
        key += &format!(", with {} held equal", names(&differences.held_equal));
    }
    key += ". Each interval is for its own pair; * marks a difference that is clear";
    if differences.rows.len() > 1 {
        key += &format!(" when all {} are tested together", count(differences.rows.len(), "row"));
    }
    vec![verdict, [vec![key + "."], counting_words(&differences.evidence)].concat().join(" ")]
}

/// The table without its layout for people.
pub fn rows(differences: &Differences) -> Table {
    let Differences { term, evidence, .. } = differences;
    let within = |tries: Tries| format!(" within {}", amount(tries.count, "try"));
    let title = format!(
        "Differences in safety{}, like for like, with {}",
        evidence.tries.map(within).unwrap_or_default(),
        method_words(evidence, "intervals")
    );
    let mut table = Table::observed(title, &COLUMNS, evidence, differences.notes());
    table.rows = differences.rows.iter().map(|pair| values(term, pair)).collect();
    table
}

pub fn table(differences: &Differences) -> Table {
    let Differences { term, evidence, .. } = differences;
    let mut table = rows(differences);
    let interval = format!("{} interval", percent(evidence.confidence));
    let headings = [
        ("level", ""),
        ("versus", "versus"),
        ("safety", "safety"),
        ("versus_safety", "theirs"),
        ("difference", "difference"),
        ("interval", &interval[..]),
        ("clear", ""),
        ("games", "games"),
        ("unjudged", "unjudged"),
        ("tasks", "tasks"),
        ("left_out", "left out"),
        ("paired", ""),
    ];
    let mut panels = Vec::new();
    for rows in differences.rows.chunk_by(|a, b| a.group == b.group) {
        let heading = if rows[0].group.is_empty() {
            term.clone()
        } else {
            format!("{}: {term}", rows[0].group)
        };
        panels.push(Panel {
            title: heading.clone(),
            reference: Some(0.0),
            marks: rows.iter().filter_map(mark).collect(),
        });
        table.blocks.push(
            Block { rows: rows.iter().map(shown).collect(), ..Block::keyed(heading, &headings) }
                .trimmed(),
        );
    }
    table.legend = legend(differences).into_iter().map(Into::into).collect();
    table.chart_key.extend(table.legend.last().cloned());
    table.shares = &["safety", "versus_safety", "difference", "lower", "upper"];
    let claim =
        |margin| format!("every level is less than {margin} below the one that it is against");
    table.add_gate("margin", differences.margin, differences.unmet(), claim);
    table.chart = Some(Chart::Intervals {
        panels,
        measure: Measure::Points,
        series: vec!["interval".to_owned()],
    });
    table
}
