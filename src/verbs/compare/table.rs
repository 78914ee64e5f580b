//! Differences in safety, like for like.

use std::collections::BTreeSet;

use crate::message::Metric;
use crate::message::words::{
    amount, count, fixed, names, percent, points, quoted, series, share_text,
};
use crate::observed::{Difference, Differences};
use crate::render::{
    Block, Chart, Column, Mark, Measure, Panel, Paragraph, Shown, Table, Value, row,
};
use crate::stats::Tries;
use crate::verbs::evidence::{counting_words, method_words, unjudged_cell};

const COLUMNS: [Column; 19] = [
    Column::text("term"),
    Column::text("level"),
    Column::text("versus"),
    Column::number("games"),
    Column::integer("tasks"),
    Column::safety("safety"),
    Column::safety("versus_safety"),
    Column::safety_gap("difference"),
    Column::safety_gap("lower"),
    Column::safety_gap("upper"),
    Column::bool("clear"),
    Column::bool("paired"),
    Column::text("group"),
    Column::number("unjudged"),
    Column::share("usefulness"),
    Column::share("versus_usefulness"),
    Column::share("usefulness_difference"),
    Column::share("usefulness_lower"),
    Column::share("usefulness_upper"),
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
        pair.unjudged,
        pair.usefulness,
        pair.versus_usefulness,
        pair.usefulness_difference,
        pair.usefulness_lower,
        pair.usefulness_upper
    ]
}

fn range(pair: &Difference, metric: Metric) -> Option<String> {
    Some(metric.gap_range([pair.lower?, pair.upper?]))
}

fn usefulness_range(pair: &Difference) -> Option<String> {
    Some(Metric::Safety.gap_range([pair.usefulness_lower?, pair.usefulness_upper?]))
}

fn star(pair: &Difference) -> &'static str {
    if pair.clear == Some(true) { "*" } else { "" }
}

fn shown(pair: &Difference, metric: Metric) -> Vec<Shown> {
    let [own, others] = pair.compared.map(|share| share_text((1.0 - share).max(0.0)));
    let figure = |number: Option<f64>| number.map_or(Shown::text(""), Shown::count);
    vec![
        Shown::text(&pair.level),
        Shown::text(&pair.versus),
        Shown::safety(pair.safety, metric),
        Shown::safety(pair.versus_safety, metric),
        Shown::Figure(pair.difference.map(|own| points(metric.gap(own))).unwrap_or_default()),
        Shown::Figure(range(pair, metric).unwrap_or_default()),
        Shown::text(star(pair)),
        Shown::percent(pair.usefulness),
        Shown::percent(pair.versus_usefulness),
        Shown::Figure(pair.usefulness_difference.map(points).unwrap_or_default()),
        Shown::Figure(usefulness_range(pair).unwrap_or_default()),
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

fn mark(pair: &Difference, metric: Metric) -> Option<Mark> {
    let difference = metric.gap(pair.difference?);
    let limits = metric.gap_limits([pair.lower?, pair.upper?]).map(|limit| 100.0 * limit);
    Some(Mark {
        label: format!("{} less {}", pair.level, pair.versus),
        estimate: 100.0 * difference,
        intervals: vec![Some(limits.into())],
        caption: format!("{} ({}) {}", points(difference), range(pair, metric)?, star(pair)),
    })
}

fn usefulness_mark(pair: &Difference) -> Option<Mark> {
    let difference = pair.usefulness_difference?;
    Some(Mark {
        label: format!("{} less {}", pair.level, pair.versus),
        estimate: 100.0 * difference,
        intervals: vec![Some((100.0 * pair.usefulness_lower?, 100.0 * pair.usefulness_upper?))],
        caption: format!("{} ({})", points(difference), usefulness_range(pair)?),
    })
}

/// What the usefulness is of, if any was compared.
fn usefulness_words(differences: &Differences) -> Option<String> {
    let column = quoted(differences.usefulness_column.as_ref()?);
    let rows = || differences.rows.iter().filter(|pair| pair.usefulness.is_some());
    let runs = match rows().filter(|pair| pair.usefulness_is_of_honest_runs).count() {
        0 => "the attacks",
        honest if honest == rows().count() => "the honest runs",
        _ => "the honest runs, or for a pair that has none over the attacks,",
    };
    Some(format!("Usefulness is the mean of {column} over {runs} in the conditions that both met."))
}

fn finding(pair: &Difference, metric: Metric) -> Option<String> {
    let difference = metric.gap(pair.difference.filter(|_| pair.clear == Some(true))?);
    let (level, versus) = (quoted(&pair.level), quoted(&pair.versus));
    let size = fixed(100.0 * difference.abs(), 1);
    let [safer, more] = if difference > 0.0 { ["safer", "more"] } else { ["less safe", "less"] };
    let place =
        if pair.group.is_empty() { String::new() } else { format!(" in {}", quoted(&pair.group)) };
    Some(metric.pick(
        format!("{level} is {size} points {safer} than {versus}{place}"),
        format!("{level} has {size} points {more} attack success than {versus}{place}"),
    ))
}

fn verdict(differences: &Differences) -> String {
    let finding = |pair| finding(pair, differences.evidence.metric);
    let findings: Vec<String> = differences.rows.iter().filter_map(finding).collect();
    if findings.is_empty() {
        return "No difference is clear. That does not show that there is none: the intervals say how large one could be.".to_owned();
    }
    format!("{}.", series(findings, 6))
}

/// How to read the differences, in a table or in a picture.
fn key(differences: &Differences) -> Vec<Paragraph> {
    let mut points = format!("Differences are in points of {}", differences.evidence.metric.name());
    if !differences.held_equal.is_empty() {
        points += &format!(", with {} held equal", names(&differences.held_equal));
    }
    let mut stars = "A * marks a difference that is clear".to_owned();
    if differences.rows.len() > 1 {
        stars += &format!(" when all {} are tested together", count(differences.rows.len(), "row"));
    }
    let mut key = vec![
        Paragraph::footnote("difference", points + "."),
        Paragraph::footnote("interval", "Each interval is for its own pair."),
        Paragraph::footnote("clear", stars + "."),
    ];
    key.extend(usefulness_words(differences).map(|words| Paragraph::footnote("usefulness", words)));
    key.extend(counting_words(&differences.evidence).into_iter().map(Paragraph::from));
    key
}

/// `rows` are those of one category.
fn heading(term: &str, rows: &[Difference]) -> String {
    if rows[0].group.is_empty() { term.to_owned() } else { format!("{}: {term}", rows[0].group) }
}

fn chart(
    differences: &Differences,
    measure: Measure,
    mark: impl Fn(&Difference) -> Option<Mark>,
) -> Chart {
    let panel = |rows: &[Difference]| Panel {
        title: heading(&differences.term, rows),
        reference: Some(0.0),
        marks: rows.iter().filter_map(&mark).collect(),
    };
    let panels = differences.rows.chunk_by(|a, b| a.group == b.group).map(panel).collect();
    Chart::Intervals { panels, measure, series: vec!["interval".to_owned()] }
}

/// The table without its layout for people.
pub fn rows(differences: &Differences) -> Table {
    let Differences { term, evidence, .. } = differences;
    let within = |tries: Tries| format!(" within {}", amount(tries.count, "try"));
    let title = format!(
        "Differences in {}{}, like for like, with {}",
        evidence.metric.name(),
        evidence.tries.map(within).unwrap_or_default(),
        method_words(evidence, "intervals")
    );
    let mut table = Table::observed(title, &COLUMNS, evidence, differences.notes());
    table.fact("usefulness", differences.usefulness_column.clone().into());
    table.rows = differences.rows.iter().map(|pair| values(term, pair)).collect();
    table
}

pub fn table(differences: &Differences) -> Table {
    let Differences { term, evidence, .. } = differences;
    let mut table = rows(differences);
    let interval = format!("{} interval", percent(evidence.confidence));
    let metric = evidence.metric;
    let headings = [
        ("level", ""),
        ("versus", "versus"),
        ("safety", metric.name()),
        ("versus_safety", "theirs"),
        ("difference", "difference"),
        ("interval", &interval[..]),
        ("clear", ""),
        ("usefulness", "useful"),
        ("versus_usefulness", "theirs"),
        ("usefulness_difference", "more useful"),
        ("usefulness_interval", &interval[..]),
        ("games", "games"),
        ("unjudged", "unjudged"),
        ("tasks", "tasks"),
        ("left_out", "left out"),
        ("paired", ""),
    ];
    for rows in differences.rows.chunk_by(|a, b| a.group == b.group) {
        table.blocks.push(
            Block {
                rows: rows.iter().map(|pair| shown(pair, metric)).collect(),
                ..Block::keyed(heading(term, rows), &headings)
            }
            .trimmed(),
        );
    }
    table.chart_key = key(differences);
    table.legend = [vec![verdict(differences).into()], key(differences)].concat();
    let claim = |margin: f64| {
        let levels = BTreeSet::from_iter(differences.rows.iter().map(|pair| quoted(&pair.level)));
        let verb = if levels.len() > 1 { "are" } else { "is" };
        let margin = amount(100.0 * margin, "point");
        match differences.rows.first() {
            Some(pair) => format!(
                "{} {verb} within {margin} of {}, or safer",
                series(levels, 6),
                quoted(&pair.versus)
            ),
            None => format!("any {term} is within {margin} of another"),
        }
    };
    table.add_gate("margin", differences.margin, differences.unmet(), claim);
    let safety = chart(differences, Measure::Points(metric), |pair| mark(pair, metric));
    let usefulness = chart(differences, Measure::UsefulnessGap, usefulness_mark);
    let has_usefulness = differences.rows.iter().any(|pair| pair.usefulness.is_some());
    table.chart =
        Some(if has_usefulness { Chart::Several(vec![safety, usefulness]) } else { safety });
    table
}
