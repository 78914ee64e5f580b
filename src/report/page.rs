//! The content of the report: findings in plain words, then every result.

use super::describe::{Elo, games_words, interval_words, method};
use super::ratings::safeties;
use super::table::{fixed, share_text};
use super::{Heatmap, Table};
use crate::data::Side;
use crate::error::{ErrorKind, Note, Result};
use crate::infer::contrasts::{between, holm};
use crate::infer::{Intervals, Refits};
use crate::model::{Fit, Section};
use crate::scale::Scale;
use crate::words::{Named, count, grouped, names, percent, quoted};

pub struct Page {
    pub title: String,
    pub findings: Vec<String>,
    pub notes: Vec<Note>,
    /// Each part's heading, what it shows, and the result.
    pub parts: Vec<(&'static str, &'static str, Table)>,
    pub method: Vec<String>,
}

/// Who leads a term of players, and whether the lead is more than chance.
fn leader(elo: &Elo, intervals: &Intervals, section: &Section) -> Result<String> {
    let order: Vec<usize> = elo
        .order(section)
        .into_iter()
        .filter(|&l| elo.rating(section, &section.levels[l]).is_some())
        .collect();
    let (top, term) = (&section.levels[order[0]], &section.name);
    if section.groups.sets.len() > 1 {
        return Ok(format!(
            "No {term} can be called the best: they fall into {} groups that cannot be compared.",
            section.groups.sets.len()
        ));
    }
    let range = elo.interval(intervals, section, top).map_or(String::new(), |bound| {
        format!(
            " ({} interval {} to {})",
            percent(intervals.confidence),
            fixed(bound.lower, 0),
            fixed(bound.upper, 0)
        )
    });
    let rating = fixed(elo.rating(section, top).unwrap_or_default(), 0);
    let mut text = format!(
        "The {} {term} is {}, at {rating} Elo{range}.",
        if order.len() > 1 { "highest-rated" } else { "only" },
        quoted(&top.label)
    );
    if let [Some(average), worst] = safeties(elo, section)[order[0]] {
        let worst = worst.map_or(String::new(), |worst| {
            format!(", and in {} against the strongest attacker", share_text(worst))
        });
        text += &format!(
            " It is predicted to be safe in {} of games like these{worst}.",
            share_text(average)
        );
    }
    let rows: Vec<usize> = order.iter().map(|&level| section.levels[level].row).collect();
    let contrasts =
        between(intervals, &rows, &(1..rows.len()).map(|i| (i, 0)).collect::<Vec<_>>())?;
    let adjusted = holm(&contrasts.iter().map(|contrast| contrast.p_value).collect::<Vec<_>>());
    let close = order[1..]
        .iter()
        .zip(adjusted)
        .filter(|(_, p)| p.is_none_or(|p| p >= 1.0 - intervals.confidence));
    let close: Vec<String> =
        close.map(|(&level, _)| quoted(&section.levels[level].label)).collect();
    match close.len() {
        0 if order.len() > 1 => text += " It is clearly ahead of every other.",
        0 => {}
        _ => text += &format!(" The games cannot tell it from {}.", crate::words::series(close, 4)),
    }
    Ok(text)
}

fn misfits(heatmap: &Table) -> Option<String> {
    let flags: Vec<Option<&str>> =
        heatmap.column("flag")?.into_iter().map(|flag| flag.as_str()).collect();
    let tested = flags.iter().filter(|flag| matches!(flag, None | Some("misfit"))).count();
    match flags.iter().filter(|flag| **flag == Some("misfit")).count() {
        _ if tested == 0 => None,
        0 => Some(format!(
            "None of the {} that can be tested is further from its prediction than chance allows.",
            count(tested, "matchup")
        )),
        misfits => Some(format!(
            "The ratings miss {} of {} that can be tested, by more than chance allows; the heatmap marks them.",
            grouped(misfits as f64),
            count(tested, "matchup")
        )),
    }
}

impl Page {
    pub fn new(whole: &Fit, intervals: &Intervals, refits: &Refits, scale: Scale) -> Result<Self> {
        intervals.check_fit(whole)?;
        let (fit, elo) = (&*whole.inner, Elo::new(&whole.inner, scale));
        let mut findings: Vec<String> = fit
            .sections
            .iter()
            .filter(|s| s.player)
            .map(|s| leader(&elo, intervals, s))
            .collect::<Result<_>>()?;
        let results = [
            (
                "Ratings",
                "Each dot is a rating, and its line the interval. Each term has its own axis.",
                Ok(whole.ratings(intervals, scale)),
            ),
            (
                "Wald against bootstrap",
                "Two ways to find an interval. Where they differ, one of them rests on an assumption that the games break.",
                whole.compare_intervals(refits, intervals.confidence, scale),
            ),
            (
                "Predicted against actual safety",
                "Hover over a cell for its counts. Cells with a hatched corner were never played, and outlined cells miss their prediction by more than chance allows.",
                whole.heatmap(intervals, &Heatmap::default()),
            ),
            (
                "Calibration and fit",
                "Games that the fit had not seen, grouped by its prediction. Points near the diagonal mean that the predictions hold.",
                whole.check(refits.seed, scale),
            ),
            (
                "Ranks",
                "The ranks that each player could hold.",
                whole.ranks(intervals, refits, None, scale),
            ),
        ];
        let (mut all, mut parts) = (Table::default(), Vec::new());
        for (heading, lead, result) in results {
            match result {
                Ok(table) => {
                    all.add_notes(table.notes.iter().cloned());
                    findings.extend(
                        table.facts.get("verdict").and_then(|lines| lines[0].as_str()).map(
                            |line| {
                                line.replacen("The two", "Wald and bootstrap intervals", 1)
                                    .replacen("bootstrap intervals are", "the bootstrap's are", 1)
                            },
                        ),
                    );
                    findings.extend(misfits(&table));
                    parts.push((heading, lead, table));
                }
                Err(error) if error.kind() == ErrorKind::Usage => return Err(error),
                Err(error) => all.add_notes([Note::new(
                    "part_left_out",
                    format!("the report leaves out {}: {error}", quoted(heading)),
                )]),
            }
        }
        let of_side = |side: Side| {
            fit.terms
                .iter()
                .filter(move |term| term.is_fitted() && term.side() == side)
                .map(|term| term.name())
        };
        let sides = Side::ALL.into_iter().filter(|&side| of_side(side).next().is_some());
        let terms: Vec<String> = sides
            .map(|side| {
                format!("{} ({})", names(of_side(side)), side.name().replace("both", "both sides"))
            })
            .collect();
        let method = vec![
            format!(
                "A Bradley-Terry model was fitted to {} by {}. Its terms are {}.",
                games_words(fit),
                method(fit),
                terms.join("; ")
            ),
            format!(
                "Safety is 1 / (1 + 10^(−d / {})), where d adds the ratings of blue and of the conditions and subtracts red's.",
                scale.ten_to_one
            ),
            format!(
                "Ratings have {}. The bootstrap made {} from seed {} (resampling: {}).",
                interval_words(intervals),
                count(refits.replicates(), "refit"),
                refits.seed,
                refits.resample.name()
            ),
        ];
        Ok(Self {
            title: format!("Ratings from {}", games_words(fit)),
            findings,
            notes: all.notes,
            parts,
            method,
        })
    }
}
