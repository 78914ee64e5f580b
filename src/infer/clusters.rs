//! The clusters of a fit, and the warnings that too few of them deserve.

use crate::data::Tally;
use crate::error::{Error, Note, Result};
use crate::model::{Fitted, Term};
use crate::words::{count, printable, quoted, series};

/// The tallies of each cluster that has any. One cluster is no sample, and is refused.
pub fn members(fit: &Fitted) -> Result<Vec<Vec<&Tally>>> {
    let mut members = vec![Vec::new(); fit.cells.clusters()];
    for tally in fit.tallies() {
        members[tally.cluster as usize].push(tally);
    }
    members.retain(|tallies| !tallies.is_empty());
    match &fit.cells.layout.cluster {
        Some(name) if members.len() < 2 => Err(Error::not_estimable(format!(
            "every game has the same {}, and one cluster says nothing of how clusters vary",
            quoted(name)
        ))
        .remedy("cluster on a finer column, or give --cluster none")),
        _ => Ok(members),
    }
}

/// How many clusters each level of a term has games in.
fn clusters_of_levels(term: &Term, members: &[Vec<&Tally>]) -> Vec<usize> {
    let mut spans = vec![0; term.labels.len()];
    let mut last_seen = vec![None; term.labels.len()];
    for (cluster, tallies) in members.iter().enumerate() {
        for tally in tallies {
            for level in term.seats.iter().map(|seat| seat[tally.cell as usize] as usize) {
                if last_seen[level].replace(cluster) != Some(cluster) {
                    spans[level] += 1;
                }
            }
        }
    }
    spans
}

pub fn warnings(fit: &Fitted) -> Result<Vec<Note>> {
    let Some(name) = &fit.cells.layout.cluster else { return Ok(Vec::new()) };
    let members = members(fit)?;
    let mut notes = Vec::new();
    if members.len() < 20 {
        let what = format!("{} has only {}", quoted(name), count(members.len(), "cluster"));
        notes.push(
            Note::warning("few_clusters", what)
                .remedy("with fewer than 20, intervals tend to be too narrow; play more tasks"),
        );
    }
    let mut narrow = Vec::new();
    for term in fit.sections.iter().filter_map(|section| section.term).map(|t| &fit.terms[t]) {
        let spans = clusters_of_levels(term, &members);
        for level in term.rated_levels().filter(|&level| spans[level] < 5) {
            let label = quoted(&term.labels[level]);
            narrow.push(format!("{} {label} ({})", printable(term.name()), spans[level]));
        }
    }
    if !narrow.is_empty() {
        let what = format!("these levels span fewer than 5 clusters: {}", series(narrow, 6));
        notes.push(
            Note::warning("level_in_few_clusters", what)
                .remedy("their intervals may be far too narrow; play them on more tasks"),
        );
    }
    Ok(notes)
}
