//! Why a kind of interval may not hold for these games, and whether one may stop playing.

use super::estimate::Estimate;
use super::estimator::estimates;
use super::kind::{Interval, IntervalSource};
use crate::infer::bootstrap::Refits;
use crate::infer::clustered::Clustered;
use crate::infer::clusters;
use crate::infer::elo::Elo;
use crate::infer::estimand::Estimand;
use crate::message::topics::fitting::NamedLevel;
use crate::message::topics::intervals::{Estimated, IntervalNote, WhyUnsettled};
use crate::message::words::Named;
use crate::message::{Concern, Flag, Note, Result};
use crate::model::Fitted;
use crate::scale::Scale;

/// `ratings` has an estimate for each row of the readout.
pub fn notes(
    fit: &Fitted,
    source: &IntervalSource,
    confidence: f64,
    ratings: &[Estimate],
) -> Result<Vec<Note>> {
    let kind = source.kind();
    let mut notes = Vec::new();
    if source.allows_for_clusters() {
        notes.extend(clusters::warnings(
            fit,
            source.kind() == Interval::Clustered || source.clustered().is_some(),
        )?);
    }
    if let Some(clustered) = source.clustered() {
        notes.extend(few_degrees(fit, ratings));
        notes.extend(absorbed_effects(clustered));
        notes.extend(rare_outcomes(fit, clustered));
    }
    if let Some(refits) = source.refits() {
        notes.extend(refits.notes(confidence));
    }
    notes.extend(ignored(fit, source));
    let has_wald_floor = source.has_wald_floor(fit, confidence);
    if matches!(kind, Interval::Robust | Interval::Bootstrap) && !source.has_own_floor(fit) {
        notes.extend(widened(fit, has_wald_floor, ratings));
    }
    if let Some(refits) = source.refits().filter(|_| !has_wald_floor) {
        notes.extend(too_sure(fit, refits, confidence));
    }
    Ok(notes)
}

/// What the games are known to have and this kind of interval leaves out.
fn ignored(fit: &Fitted, source: &IntervalSource) -> Vec<Note> {
    let interval = source.kind();
    let kind = interval.name();
    let layout = &fit.cells.layout;
    let best = || Flag::set("interval", Interval::suiting(fit).name());
    let mut notes = Vec::new();
    if fit.cells.audited().is_some() && interval != Interval::Bootstrap {
        notes.push(IntervalNote::ThresholdIgnored { kind, better: best() });
    }
    if layout.cluster.is_some() && !source.allows_for_clusters() {
        let better = if interval == Interval::Bootstrap {
            Flag::set("resample", "clusters")
        } else {
            best()
        };
        notes.push(IntervalNote::ClustersIgnored { kind, only: None, better });
    }
    if let (Interval::Robust, [_, second]) = (interval, &fit.cells.clusterings[..]) {
        let only = Some(second.name.clone());
        notes.push(IntervalNote::ClustersIgnored { kind, only, better: best() });
    }
    if fit.is_weighted() && !interval.resamples() {
        notes.push(IntervalNote::WeightsIgnored {
            kind,
            balanced: fit.model.balance,
            better: best(),
        });
    }
    notes.into_iter().map(Note::from).collect()
}

/// A note that is about the rows of these levels, if there are any.
fn about(levels: Vec<NamedLevel>, note: impl Fn(Vec<NamedLevel>) -> IntervalNote) -> Option<Note> {
    let rows: Vec<Concern> = levels.iter().map(NamedLevel::concern).collect();
    (!rows.is_empty()).then(|| Note::from(note(levels)).about(rows))
}

fn too_sure(fit: &Fitted, refits: &Refits, confidence: f64) -> Vec<Note> {
    let better = |otherwise: Interval| {
        let kind = if fit.cells.clusterings.is_empty() { otherwise } else { Interval::Clustered };
        Flag::set("interval", kind.name())
    };
    let mut notes = Vec::new();
    if refits.often_separate(confidence) {
        notes.push(IntervalNote::BootstrapTooSure { better: better(Interval::Profile) }.into());
    }
    if !fit.prior.is_empty() {
        notes.push(IntervalNote::BootstrapWithPrior { better: better(Interval::Wald) }.into());
    }
    notes
}

fn widened(fit: &Fitted, has_wald_floor: bool, ratings: &[Estimate]) -> Option<Note> {
    if has_wald_floor {
        return Some(IntervalNote::WaldFloor.into());
    }
    let collapsed = fit.levels_where(|_, level| ratings[level.row].collapsed);
    about(collapsed, |levels| IntervalNote::CollapsedInterval { levels })
}

fn few_degrees(fit: &Fitted, ratings: &[Estimate]) -> Option<Note> {
    let rough = fit.levels_where(|_, level| ratings[level.row].has_few_degrees());
    about(rough, |levels| IntervalNote::FewDegrees {
        estimates: levels.into_iter().map(Estimated::Rating).collect(),
    })
}

fn absorbed_effects(clustered: &Clustered) -> impl Iterator<Item = Note> {
    let absorbed = clustered.ways.iter().filter(|way| !way.has_effect);
    absorbed.map(|way| IntervalNote::ClusterEffectAbsorbed { column: way.name.clone() }.into())
}

fn rare_outcomes(fit: &Fitted, clustered: &Clustered) -> Option<Note> {
    let levels = fit.levels_where(|_, level| clustered.rarities(level.row).next().is_some());
    (!levels.is_empty()).then(|| IntervalNote::RareOutcome { levels }.into())
}

const NEGLIGIBLE_ELO: f64 = 25.0;

/// Whether one may stop: the best of K players is settled when, at α/(K − 1), no rival can be
/// more than 25 Elo above it.
pub fn stopping_note(
    fit: &Fitted,
    source: &IntervalSource,
    confidence: f64,
) -> Result<Option<Note>> {
    let Some(section) = fit.sections.iter().find(|section| section.player) else { return Ok(None) };
    let term = section.name.clone();
    if section.groups.sets.len() > 1 {
        return Ok(Some(
            IntervalNote::BestNotSettled { term, why: WhyUnsettled::Disconnected }.into(),
        ));
    }
    let order = Elo::new(fit, Scale::default()).rated(section);
    let levels: Vec<_> = order.into_iter().map(|level| &section.levels[level]).collect();
    let [leader, rivals @ ..] = &levels[..] else { return Ok(None) };
    if rivals.is_empty() {
        return Ok(None);
    }
    let gaps: Vec<Estimand> =
        rivals.iter().map(|rival| Estimand::Difference(leader.row, rival.row)).collect();
    let each = 1.0 - (1.0 - confidence) / rivals.len() as f64;
    let least = -Scale::default().logits(NEGLIGIBLE_ELO);
    let gaps = estimates(fit, source, each, true, &gaps, |gap| gap)?;
    let open =
        rivals.iter().zip(gaps).filter(|(_, gap)| gap.lower().is_none_or(|lower| lower <= least));
    let rivals: Vec<String> = open.map(|(rival, _)| rival.label.clone()).collect();
    let leader = leader.label.clone();
    let elo = NEGLIGIBLE_ELO;
    let note = if rivals.is_empty() {
        IntervalNote::BestSettled { term, leader, elo }
    } else {
        IntervalNote::BestNotSettled { term, why: WhyUnsettled::Rivals { leader, rivals, elo } }
    };
    Ok(Some(note.into()))
}
