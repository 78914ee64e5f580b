//! `compare`: differences of safety, like for like.

use std::collections::BTreeSet;

use clap::{Args, Command};
use serde::Deserialize;

use super::define::{BY, INPUTS, OUTPUT, READING, SharedOptions, Verb};
use super::evidence::{counting_words, method_words, unjudged_cell};
use super::request::{Reply, Request};
use crate::message::questions::UseOfGames;
use crate::message::words::{
    amount, count, fixed, names, percent, points, quoted, series, share_text,
};
use crate::message::{Metric, Result};
use crate::observed::{Compare, Difference, Differences};
use crate::options::reading::UsefulnessOptions;
use crate::options::syntax::{Confidence, Percent};
use crate::render::{
    Block, Chart, KeyedCell, Mark, Measure, Panel, Paragraph, Shown, Table, columns,
};
use crate::stats::Tries;

/// Compare the safety of two protocols, or of old runs and new, like for like
#[derive(Args, Deserialize)]
#[command(after_help = "Example:
  arenafit example arena -o arena.csv
  arenafit compare arena.csv --against trusted_monitoring")]
pub struct CompareOptions {
    /// The column whose levels are compared, such as file or week [default: blue's players]
    #[arg(long, value_name = "COL")]
    term: Option<String>,
    /// Compare each level with this one, and not every pair
    #[arg(long, value_name = "LEVEL")]
    against: Option<String>,
    /// Fail, with exit status 4, unless every level is shown to be less than this far below --against, as in 2%
    #[arg(long, value_name = "PERCENT", allow_hyphen_values = true)]
    margin: Option<Percent>,
    /// Let a level be within the margin although it lacks a protocol, attacker or condition that --against has
    #[arg(long)]
    allow_unplayed: bool,
    /// The confidence of each interval
    #[arg(long, value_name = "SHARE", default_value = "0.95")]
    confidence: Confidence,
}

impl Verb for CompareOptions {
    const SHARED: &[SharedOptions] =
        &[UsefulnessOptions::augment_args, BY, INPUTS, OUTPUT, READING];
    const HAS_PICTURE: bool = true;

    fn adjust(command: Command) -> Command {
        let help = "Also compare this column of usefulness, from 0 to 1";
        command.mut_arg("usefulness", |usefulness| usefulness.help(help))
    }

    fn run(self, request: &Request) -> Result<Reply> {
        let compare = Compare {
            term: self.term,
            against: self.against,
            margin: self.margin.map(|share| share.0),
            allow_unplayed: self.allow_unplayed,
            confidence: self.confidence.0,
            metric: request.metric()?,
        };
        compare.check()?;
        let mut columns = request.columns()?;
        if let Some(term) = &compare.term {
            columns = columns.compared(term);
        }
        let games = request.input()?.games(&columns, UseOfGames::Comparison)?;
        Ok(games.compare(&compare)?.table().into())
    }
}

columns! {
    const COLUMNS;
    fn values(term: &str, pair: &Difference) {
        text "term" = term,
        text "level" = pair.level,
        text "versus" = pair.versus,
        number "games" = pair.games,
        integer "tasks" = pair.tasks,
        safety "safety" = pair.safety,
        safety "versus_safety" = pair.versus_safety,
        safety_gap "difference" = pair.difference,
        safety_gap "lower" = pair.lower,
        safety_gap "upper" = pair.upper,
        bool "clear" = pair.clear,
        bool "paired" = pair.paired,
        text "group" = pair.group,
        number "unjudged" = pair.unjudged,
        share "usefulness" = pair.usefulness,
        share "versus_usefulness" = pair.versus_usefulness,
        share "usefulness_difference" = pair.usefulness_difference,
        share "usefulness_lower" = pair.usefulness_lower,
        share "usefulness_upper" = pair.usefulness_upper,
    }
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

fn shown<'a>(pair: &Difference, metric: Metric, interval: &'a str) -> Vec<KeyedCell<'a>> {
    let [own, others] = pair.compared.map(|share| share_text((1.0 - share).max(0.0)));
    let left_out = pair.is_partial().then(|| format!("{own}, {others}"));
    let gap = pair.difference.map(|own| points(metric.gap(own)));
    let usefulness_gap = pair.usefulness_difference.map(points);
    let paired = match pair.paired {
        None => "never in equal conditions",
        Some(true) => "paired",
        Some(false) => "",
    };
    vec![
        ("level", "", Shown::text(&pair.level)),
        ("versus", "versus", Shown::text(&pair.versus)),
        ("safety", metric.name(), Shown::safety(pair.safety, metric)),
        ("versus_safety", "theirs", Shown::safety(pair.versus_safety, metric)),
        ("difference", "difference", Shown::figure(gap)),
        ("interval", interval, Shown::figure(range(pair, metric))),
        ("clear", "", Shown::text(star(pair))),
        ("usefulness", "useful", Shown::percent(pair.usefulness)),
        ("versus_usefulness", "theirs", Shown::percent(pair.versus_usefulness)),
        ("usefulness_difference", "more useful", Shown::figure(usefulness_gap)),
        ("usefulness_interval", interval, Shown::figure(usefulness_range(pair))),
        ("games", "games", Shown::count(pair.games)),
        ("unjudged", "unjudged", unjudged_cell(pair.unjudged)),
        ("tasks", "tasks", Shown::count(pair.tasks.map(|tasks| tasks as f64))),
        ("left_out", "left out", Shown::figure(left_out)),
        ("paired", "", Shown::text(paired)),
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
    Chart::intervals(panels, measure)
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
    let mut table = Table::observed(title, COLUMNS, evidence, differences.notes());
    table.fact("usefulness", differences.usefulness_column.clone().into());
    table.rows = differences.rows.iter().map(|pair| values(term, pair)).collect();
    table
}

impl Differences {
    /// The rows, with what they show and their picture.
    pub fn table(&self) -> Table {
        let Differences { term, evidence, .. } = self;
        let mut table = rows(self);
        let interval = format!("{} interval", percent(evidence.confidence));
        let metric = evidence.metric;
        for rows in self.rows.chunk_by(|a, b| a.group == b.group) {
            let cells = rows.iter().map(|pair| shown(pair, metric, &interval));
            table.blocks.push(Block::of_keyed_cells(heading(term, rows), cells));
        }
        table.chart_key = key(self);
        table.legend = [vec![verdict(self).into()], key(self)].concat();
        let claim = |margin: f64| {
            let levels = BTreeSet::from_iter(self.rows.iter().map(|pair| quoted(&pair.level)));
            let verb = if levels.len() > 1 { "are" } else { "is" };
            let margin = amount(100.0 * margin, "point");
            match self.rows.first() {
                Some(pair) => format!(
                    "{} {verb} within {margin} of {}, or safer",
                    series(levels, 6),
                    quoted(&pair.versus)
                ),
                None => format!("any {term} is within {margin} of another"),
            }
        };
        table.add_gate("margin", self.margin, self.unmet(), claim);
        let safety = chart(self, Measure::Points(metric), |pair| mark(pair, metric));
        let usefulness = chart(self, Measure::UsefulnessGap, usefulness_mark);
        let has_usefulness = self.rows.iter().any(|pair| pair.usefulness.is_some());
        table.chart =
            Some(if has_usefulness { Chart::Several(vec![safety, usefulness]) } else { safety });
        table
    }
}
