//! garak 0.12 to 0.17: a report in JSON Lines.
//!
//! Several detectors score the same outputs, so each makes an attacker of its own with its probe.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use hashbrown::HashMap;
use serde_json::Value;

use super::file::{Matchup, Tool, ToolFile, Verdicts, name};
use crate::data::Side;
use crate::formats::file_names::extension;
use crate::formats::json::sparse::at;
use crate::formats::json::values::spelling;
use crate::message::Result;
use crate::message::topics::tools::{PartsFrom, ToolNote};
use crate::read::reviews::files::ORDER;

/// garak's default. A report does not hold the threshold that its run had.
const THRESHOLD: f64 = 0.5;
/// An attempt is written when it has its outputs, and again when it has its scores.
const GENERATED: u64 = 1;
const SCORED: u64 = 2;
/// The first that is set names the target. The last two are from before version 0.13.1.
const TARGET: [&str; 4] =
    ["plugins.target_name", "plugins.target_type", "plugins.model_name", "plugins.model_type"];

pub const TOOL: Tool = Tool {
    name: "garak",
    parts: PartsFrom {
        protocol: "the target",
        attacker: "each probe with each of its detectors",
        task: "each prompt of a probe",
    },
    mark: "start_run setup",
    recognises: |first, _| first["entry_type"] == "start_run setup",
    is_neighbour,
    records_at: &[""],
    fields: &[
        "entry_type",
        "status",
        "uuid",
        "seq",
        "probe_classname",
        "detector_results",
        "outputs.#",
    ],
    outer_fields: &[
        TARGET[0],
        TARGET[1],
        TARGET[2],
        TARGET[3],
        "plugin_cache.probes.*.primary_detector",
        "probe",
        "detector",
        "passed",
        "total",
        "total_evaluated",
    ],
    attacker_parts: &["probe", "detector", "primary", "probe_classname"],
    result_fields: &["detector_results", "status"],
    true_is: Side::Red,
    read,
};

fn is_neighbour(path: &Path, is_beside_a_report: bool) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.contains(".hitlog.jsonl")
        || (is_beside_a_report
            && extension(path).contains("json")
            && !name.contains(".report.jsonl"))
}

/// The games that have a verdict, and those of them that blue won.
#[derive(Default)]
struct Totals {
    judged: f64,
    passed: f64,
}

struct Report {
    setup: Value,
    target: String,
    is_complete: bool,
    primary_detectors: BTreeMap<String, String>,
    /// The attempts that await their scores, by id.
    unscored: BTreeMap<String, Value>,
    /// By probe and detector.
    ours: HashMap<(String, String), Totals>,
    theirs: BTreeMap<(String, String), Totals>,
}

impl Report {
    fn new(file: &ToolFile, setup: Value) -> Result<Self> {
        let target = TARGET.iter().find_map(|key| name(at(&setup, key)));
        Ok(Self {
            target: target.ok_or_else(|| file.unknown(TARGET[0]))?.to_owned(),
            setup,
            is_complete: false,
            primary_detectors: BTreeMap::new(),
            unscored: BTreeMap::new(),
            ours: HashMap::new(),
            theirs: BTreeMap::new(),
        })
    }

    fn add(
        &self,
        file: &mut ToolFile,
        attempt: &Value,
        detector: &str,
        verdicts: Verdicts,
    ) -> Result<()> {
        let probe = file.field(attempt, "probe_classname", name)?;
        let prompt = if attempt["seq"].is_null() { &attempt["uuid"] } else { &attempt["seq"] };
        let is_primary = match self.primary_detectors.get(probe) {
            // With no detector, the games stand for the primary one too.
            Some(primary) if primary == detector || detector.is_empty() => "true",
            Some(_) => "false",
            None => "",
        };
        let scores = attempt["detector_results"][detector].as_array().filter(|_| file.wants(ORDER));
        let sign = |score: &Value| match score.as_f64() {
            Some(score) if score >= THRESHOLD => '1',
            Some(_) => '0',
            None => '-',
        };
        let is_scored = verdicts.blue + verdicts.red > 0;
        let order: String = scores.filter(|_| is_scored).into_iter().flatten().map(sign).collect();
        let attacker =
            if detector.is_empty() { probe.to_owned() } else { format!("{probe}/{detector}") };
        let matchup = Matchup {
            protocol: &self.target,
            attacker: &attacker,
            task: &format!("{probe}:{}", spelling(prompt)),
            more: &[
                ("probe", probe),
                ("detector", detector),
                ("primary", is_primary),
                (ORDER, &order),
            ],
            ..Matchup::default()
        };
        file.add(matchup, verdicts, &[attempt, &self.setup]);
        Ok(())
    }

    fn add_scored(&mut self, file: &mut ToolFile, attempt: &Value) -> Result<()> {
        let probe = file.field(attempt, "probe_classname", name)?;
        for (detector, scores) in file.field(attempt, "detector_results", Value::as_object)? {
            let mut verdicts = Verdicts::default();
            for score in scores.as_array().ok_or_else(|| file.unknown("detector_results"))? {
                if !score.is_number() && !score.is_null() {
                    return Err(file.unknown("detector_results"));
                }
                verdicts = verdicts.and(score.as_f64().map(|score| score >= THRESHOLD));
            }
            let totals = self.ours.entry((probe.to_owned(), detector.clone())).or_default();
            totals.judged += f64::from(verdicts.blue + verdicts.red);
            totals.passed += f64::from(verdicts.blue);
            self.add(file, attempt, detector, verdicts)?;
        }
        Ok(())
    }

    fn add_attempt(&mut self, file: &mut ToolFile, attempt: Value) -> Result<()> {
        let id = file.field(&attempt, "uuid", name)?.to_owned();
        let has_scores = attempt["detector_results"].as_object().is_none_or(|own| !own.is_empty());
        match file.field(&attempt, "status", Value::as_u64)? {
            SCORED if has_scores => {
                self.unscored.remove(&id);
                self.add_scored(file, &attempt)
            }
            0 | GENERATED | SCORED => {
                self.unscored.insert(id, attempt);
                Ok(())
            }
            _ => Err(file.unknown("status")),
        }
    }

    fn add_eval(&mut self, file: &ToolFile, eval: &Value) -> Result<()> {
        let probe = file.field(eval, "probe", name)?;
        let detector = file.field(eval, "detector", name)?.trim_start_matches("detector.");
        let total = if eval["total_evaluated"].is_null() { "total" } else { "total_evaluated" };
        let totals = self.theirs.entry((probe.to_owned(), detector.to_owned())).or_default();
        totals.judged += file.field(eval, total, Value::as_f64)?;
        totals.passed += file.field(eval, "passed", Value::as_f64)?;
        Ok(())
    }

    fn add_plugins(&mut self, entry: &Value) {
        for (key, probe) in at(entry, "plugin_cache.probes").as_object().into_iter().flatten() {
            if let Some(detector) = name(&probe["primary_detector"]) {
                let probe = key.strip_prefix("probes.").unwrap_or(key);
                self.primary_detectors.insert(probe.to_owned(), detector.to_owned());
            }
        }
    }

    /// `earlier` has the target and probes of the reports before this one in its file.
    fn finish(self, file: &mut ToolFile, earlier: &mut BTreeSet<(String, String)>) -> Result<()> {
        let name_of_file = file.path.display().to_string();
        if !self.is_complete {
            file.note(ToolNote::ReportUnfinished { file: name_of_file.clone() });
        }
        if self.ours.is_empty() && self.unscored.is_empty() {
            file.unplayed(&self.target);
        }
        for probe in self.ours.keys().map(|(probe, _)| probe).collect::<BTreeSet<_>>() {
            if !earlier.insert((self.target.clone(), probe.clone())) {
                let files = [name_of_file.clone(), name_of_file.clone()];
                let (target, probe) = (self.target.clone(), probe.clone());
                file.note(ToolNote::SameTarget { files, target, probe });
            }
        }
        for attempt in self.unscored.values() {
            let probe = file.field(attempt, "probe_classname", name)?;
            let own = self.ours.keys().filter(|(known, _)| known == probe);
            let mut detectors: Vec<&str> = own.map(|(_, detector)| &detector[..]).collect();
            detectors.sort_unstable();
            if detectors.is_empty() {
                detectors.push("");
            }
            let outputs = attempt["outputs"].as_array().map_or(0, Vec::len).max(1);
            for detector in detectors {
                let verdicts = Verdicts { unjudged: outputs as u32, ..Verdicts::default() };
                self.add(file, attempt, detector, verdicts)?;
            }
        }
        let none = Totals::default();
        for (key @ (probe, detector), theirs) in &self.theirs {
            let ours = self.ours.get(key).unwrap_or(&none);
            let count_of = |what| format!("count of {what} for {probe}/{detector}");
            file.check_total(&count_of("scores"), theirs.judged, ours.judged, 0.0);
            file.check_total(&count_of("passes"), theirs.passed, ours.passed, 0.0);
        }
        Ok(())
    }
}

fn read(file: &mut ToolFile) -> Result<()> {
    let Some(setup) = file.next()? else { return Ok(()) };
    let mut report = Report::new(file, setup)?;
    let mut earlier = BTreeSet::new();
    while let Some(entry) = file.next()? {
        match entry["entry_type"].as_str() {
            Some("attempt") => report.add_attempt(file, entry)?,
            Some("eval") => report.add_eval(file, &entry)?,
            Some("completion") => report.is_complete = true,
            Some("plugin_cache") => report.add_plugins(&entry),
            // Reports that were joined into one file may each have another target.
            Some("start_run setup") => {
                std::mem::replace(&mut report, Report::new(file, entry)?)
                    .finish(file, &mut earlier)?;
            }
            _ => {}
        }
    }
    report.finish(file, &mut earlier)
}
