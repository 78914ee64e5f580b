//! A folder for each verb: its options, how it runs, and its result as a table.
//!
//! The command, Python and the files of settings all take their verbs from [`VERBS`].

pub mod analysis;
pub mod check;
pub mod compare;
pub mod contrasts;
pub mod define;
pub mod describe;
pub mod evidence;
pub mod fit;
pub mod heatmap;
pub mod intervals;
pub mod pair;
pub mod plan;
pub mod power;
pub mod predict;
pub mod ranks;
pub mod replay;
pub mod report;
pub mod request;
pub mod review;
pub mod safety;
pub mod simulate;
pub mod table;

use std::sync::{LazyLock, OnceLock};

use clap::Command;
use serde_json::{Map, Value};

use crate::message::{Note, Result};
use crate::options::output::RunOptions;
use crate::options::{Config, Settings};
use define::Listing;

const DECIDE: &str = "Decide";
const RATE: &str = "Rate";
const PLAN: &str = "Choose what to run";
const CHECK: &str = "Check";
const REPLAY: &str = "Online Elo systems";

/// In the order of the help. A name with a dot is that of a verb below another.
pub const VERBS: &[Listing] = &[
    Listing::of::<safety::SafetyOptions>("safety", DECIDE),
    Listing::of::<compare::CompareOptions>("compare", DECIDE),
    Listing::of::<report::ReportOptions>("report", DECIDE),
    Listing::of_fit::<fit::FitOptions>("fit", RATE),
    Listing::of_fit::<ranks::RanksOptions>("ranks", RATE),
    Listing::of_fit::<contrasts::ContrastsOptions>("contrasts", RATE),
    Listing::of_fit::<heatmap::HeatmapOptions>("heatmap", RATE),
    Listing::of::<predict::PredictOptions>("predict", RATE),
    Listing::of::<plan::PlanOptions>("plan", PLAN),
    Listing::of_fit::<power::PowerOptions>("power", PLAN),
    Listing::of::<simulate::SimulateOptions>("simulate", PLAN),
    Listing::of::<table::TableOptions>("table", CHECK),
    Listing::of::<review::ReviewOptions>("review", CHECK),
    Listing::of_fit::<check::CheckOptions>("check", CHECK),
    Listing::of_fit::<intervals::IntervalsOptions>("intervals", CHECK),
    Listing::of::<replay::ArenaOptions>("replay.arena", REPLAY),
    Listing::of::<replay::TournamentOptions>("replay.tournament", REPLAY),
    Listing::of::<replay::CohortOptions>("replay.cohort", REPLAY),
    Listing::of::<pair::PairOptions>("pair", REPLAY),
];

/// The options of each of [`VERBS`].
pub static COMMANDS: LazyLock<Vec<Command>> =
    LazyLock::new(|| VERBS.iter().map(Listing::command).collect());

/// The verb of this name, and its options. No other verb's are built.
pub fn named(name: &str) -> Option<(&'static Listing, &'static Command)> {
    static BUILT: [OnceLock<Command>; VERBS.len()] = [const { OnceLock::new() }; VERBS.len()];
    let (verb, built) = VERBS.iter().zip(&BUILT).find(|(verb, _)| verb.name == name)?;
    Some((verb, built.get_or_init(|| verb.command())))
}

/// Adds the caller's options to `settings`, after any file that they name as `config`. Gives the
/// warnings on that file.
pub fn add_options(
    settings: &mut Settings,
    verb: &str,
    options: Map<String, Value>,
) -> Result<Vec<Note>> {
    let mut own = settings.clone();
    own.add(options.clone(), None)?;
    let mut notes = Vec::new();
    if let Some(file) = own.read::<RunOptions>()?.config {
        notes = Config::read(&file.0, &COMMANDS)?.apply(verb, settings, &COMMANDS)?;
    }
    settings.add(options, None)?;
    Ok(notes)
}
