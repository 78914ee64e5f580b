//! The clusters of a fit, and the warnings that too few of them deserve.

use std::collections::BTreeSet;

use crate::data::{Clustering, Tally};
use crate::message::topics::fitting::NamedLevel;
use crate::message::topics::intervals::{IntervalError, IntervalNote};
use crate::message::{Concern, Note, Result};
use crate::model::{Fitted, Term};

/// One cluster is no sample, and is refused.
pub fn check_count(name: &str, clusters: usize) -> Result<()> {
    if clusters >= 2 {
        return Ok(());
    }
    Err(IntervalError::OneCluster { column: name.to_owned() }.into())
}

/// The tallies of each cluster that has any. With no clustering, each unit is a cluster.
pub fn members_of<'a>(
    fit: &'a Fitted,
    clustering: Option<&Clustering>,
) -> Result<Vec<Vec<&'a Tally>>> {
    let clusters =
        clustering.map_or_else(|| fit.cells.clusters(), |clustering| clustering.names.len());
    let mut members = vec![Vec::new(); clusters];
    for tally in fit.tallies() {
        let cluster = clustering.map_or(tally.cluster, |own| own.of_unit[tally.cluster as usize]);
        members[cluster as usize].push(tally);
    }
    members.retain(|tallies| !tallies.is_empty());
    if let Some(clustering) = clustering {
        check_count(&clustering.name, members.len())?;
    }
    Ok(members)
}

/// By the first clustering, if there is any.
pub fn members(fit: &Fitted) -> Result<Vec<Vec<&Tally>>> {
    members_of(fit, fit.cells.clusterings.first())
}

/// A level in fewer clusters than this gets a warning.
const ENOUGH_CLUSTERS: usize = 5;

/// The clusters that each level of a term has games in, until they are enough.
fn clusters_of_levels(fit: &Fitted, term: &Term, clustering: &Clustering) -> Vec<Vec<u32>> {
    let mut found = vec![Vec::new(); term.labels.len()];
    let mut thin = term.rated_count();
    for tally in fit.tallies() {
        for levels in &term.cell_levels {
            let own: &mut Vec<u32> = &mut found[levels[tally.cell as usize] as usize];
            let cluster = || clustering.of_unit[tally.cluster as usize];
            if own.len() < ENOUGH_CLUSTERS && !own.contains(&cluster()) {
                own.push(cluster());
                thin -= usize::from(own.len() == ENOUGH_CLUSTERS);
            }
        }
        if thin == 0 {
            break;
        }
    }
    found
}

/// How many clusters have games, counting no further than `most`.
fn count_up_to(most: usize, fit: &Fitted, clustering: &Clustering) -> usize {
    let mut found = BTreeSet::new();
    for tally in fit.tallies() {
        found.insert(clustering.of_unit[tally.cluster as usize]);
        if found.len() == most {
            break;
        }
    }
    found.len()
}

/// `corrected` says whether the intervals allow for how few the clusters are.
pub fn warnings(fit: &Fitted, corrected: bool) -> Result<Vec<Note>> {
    const FEW: usize = 20;
    let mut notes = Vec::new();
    for clustering in &fit.cells.clusterings {
        let column = &clustering.name;
        let clusters = count_up_to(FEW, fit, clustering);
        check_count(column, clusters)?;
        if clusters < FEW {
            notes.push(
                IntervalNote::FewClusters { column: column.clone(), clusters, corrected }.into(),
            );
        }
        let levels = thin_levels(fit, clustering);
        if !levels.is_empty() {
            let rows: Vec<Concern> = levels.iter().map(|(level, _)| level.concern()).collect();
            let crossed_column = (fit.cells.clusterings.len() > 1).then(|| column.clone());
            let note = IntervalNote::LevelInFewClusters { levels, crossed_column, corrected };
            notes.push(Note::from(note).about(rows));
        }
    }
    Ok(notes)
}

/// Each with the number of its clusters.
fn thin_levels(fit: &Fitted, clustering: &Clustering) -> Vec<(NamedLevel, usize)> {
    let mut thin = Vec::new();
    for term in fit.sections.iter().filter_map(|section| section.term).map(|t| &fit.terms[t]) {
        let found = clusters_of_levels(fit, term, clustering);
        for level in term.rated_levels().filter(|&level| found[level].len() < ENOUGH_CLUSTERS) {
            thin.push((NamedLevel::new(term.name(), &term.labels[level]), found[level].len()));
        }
    }
    thin
}
