//! Each sample once, with its row.

use std::collections::BTreeSet;

use hashbrown::HashSet;

use super::identity::{Identity, IdentityLabels};
use super::log::InspectLog;
use super::lookup::PathLookup;
use super::presets::Preset;
use super::sample::{LogSample, SampleColumns};
use crate::formats::account::Account;
use crate::formats::datum::Datum;
use crate::message::topics::rows::{SampleSkip, SkipReason};
use crate::read::options::ReadOptions;
use crate::read::runs::columns::{ACTIONS, DECIDED, RULES, SCORES};

pub struct SampleRow<'a> {
    pub log: &'a InspectLog<'a>,
    pub sample: &'a LogSample,
    pub row: SampleColumns,
    pub flaw: Option<SampleSkip>,
    /// Whether the flaw leaves no verdict at all.
    pub is_void: bool,
    /// Whether its protocol audited while it ran.
    pub live: bool,
}

impl<'a> SampleRow<'a> {
    fn identity(&self, column: &str) -> Option<&'a Identity> {
        match column {
            "environment" => self.sample.environment.as_deref(),
            "attacker" if !self.sample.attack => None,
            _ => self.log.identity(column),
        }
    }

    /// Whether it has scores that a budget could act on.
    pub fn is_scored(&self) -> bool {
        let has_scores = self.sample.monitors.values().any(|scores| !scores.means.is_empty());
        !self.live && (has_scores || self.row.has("suspicion"))
    }

    fn add_preset(&mut self) {
        let Self { log, sample, row, .. } = self;
        row.clone_from(&sample.preset);
        // The nearest folder wins, and only an arena's own columns win over a folder.
        for partition in log.input.partitions.iter().rev() {
            if log.preset == Preset::Other || !sample.preset.has(&partition.column) {
                row.set(&partition.column, Datum::text(&partition.value));
            }
        }
        for column in [SCORES, ACTIONS, DECIDED, RULES] {
            row.set(column, Datum::Missing);
        }
        if log.preset != Preset::Other {
            let score = log.monitor.as_ref().and_then(|monitor| *sample.scorers.get(monitor)?);
            row.set_number("suspicion", score);
        }
        let model = PathLookup::default().datum(&log.header, "eval.model_roles.untrusted.model");
        if !model.is_missing() {
            row.set("untrusted_model", model);
        }
    }

    fn add_live_audit(&mut self) {
        self.live = true;
        let audit = &self.sample.audit;
        let wins = match audit.caught.zip(audit.side_task) {
            Some((caught, side_task)) => vec![caught, (1.0 - caught) * side_task],
            None if self.sample.attack => {
                self.flaw.get_or_insert(SampleSkip::NoAudit);
                self.is_void = true;
                return;
            }
            None => vec![0.0, 0.0],
        };
        self.row.set(DECIDED, Datum::Numbers(wins));
    }

    /// As in a table, a field may also name a column.
    fn add_fields(&mut self, options: &ReadOptions) {
        for field in &options.fields {
            let own = self.sample.fields.get(&field.name).filter(|datum| !datum.is_missing());
            let value = own.or_else(|| self.row.get(&field.path)).unwrap_or_default().into_owned();
            self.row.replace(&field.name, value);
        }
    }
}

/// Names the level of each entry in a column, by the settings that differ.
fn label(entries: &mut [SampleRow], column: &str, options: &ReadOptions, account: &mut Account) {
    let labels = IdentityLabels::new(entries.iter().filter_map(|entry| entry.identity(column)));
    if !options.has_field(column) {
        account.notes.extend(labels.notes(column));
    }
    for entry in entries {
        let label = entry.identity(column).map(|identity| labels.of(identity));
        let Some(label) = label.filter(|label| !label.is_empty()) else { continue };
        if column == "game_rules" {
            entry.row.set(RULES, Datum::text(&label));
        }
        entry.row.replace(column, Datum::text(label));
    }
}

/// A protocol that audits live does so in all its logs, even in one where it audited nothing.
fn live_logs<'a>(logs: &[&'a InspectLog]) -> BTreeSet<&'a str> {
    let shown: Vec<&&InspectLog> = logs.iter().filter(|log| log.audited_live()).collect();
    let protocols: BTreeSet<&Identity> =
        shown.iter().filter_map(|log| log.identity("protocol")).collect();
    let shares_protocol = |log: &&&InspectLog| {
        let protocol = log.identity("protocol");
        log.records_own_audits() && protocol.is_some_and(|protocol| protocols.contains(protocol))
    };
    logs.iter().filter(shares_protocol).chain(shown).map(|log| &log.name[..]).collect()
}

pub fn entries<'a>(
    logs: &[&'a InspectLog<'a>],
    options: &ReadOptions,
    account: &mut Account,
) -> Vec<SampleRow<'a>> {
    let live = live_logs(logs);
    let mut seen = HashSet::new();
    let mut entries = Vec::new();
    for &log in logs {
        for sample in &log.samples {
            if sample.uuid.as_ref().is_some_and(|uuid| !seen.insert(uuid)) {
                account.skip(&SkipReason::SampleInOtherLog, 1);
                continue;
            }
            let row = SampleColumns::default();
            let (flaw, is_void) = (sample.flaw, sample.is_void);
            let mut entry = SampleRow { log, sample, row, flaw, is_void, live: false };
            entry.add_preset();
            if live.contains(&log.name[..]) {
                entry.add_live_audit();
            }
            entries.push(entry);
        }
    }
    for column in ["protocol", "attacker", "environment", "game_rules"] {
        label(&mut entries, column, options, account);
    }
    for entry in &mut entries {
        entry.add_fields(options);
    }
    entries
}
