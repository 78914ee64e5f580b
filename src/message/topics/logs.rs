//! Messages on Inspect logs: `read/inspect/`.

use super::rows::{SampleSkip, SkipReason};
use crate::message::caller::{Caller, Flag};
use crate::message::define::{messages, say};
use crate::message::words::{count, grouped, names, printable, quoted, series};

/// A series of logs' names in full, since copies differ only at the end of theirs.
fn log_names(names: &[String]) -> String {
    series(names.iter().map(|name| format!("\"{}\"", printable(name))), 5)
}

/// How a run ended before it had all its samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LogEnding {
    Cancelled,
    Failed,
    /// It crashed, or is still running.
    Open,
    Stopped,
}

/// The option that adds a monitor to those already given.
fn adding_monitor(given: &Option<String>, monitors: &[String]) -> Flag {
    let list: Vec<&str> = given.iter().chain(monitors.first()).map(String::as_str).collect();
    Flag::set("monitor", list.join(","))
}

/// Whether and how the epochs can be combined as Inspect did.
#[derive(Clone, Debug, PartialEq)]
pub enum EpochRemedy {
    NotUnderBudget,
    /// This option does the same.
    Exactly(Flag),
    Nearly,
}

impl EpochRemedy {
    fn words(&self, to: Caller) -> String {
        let [any, all] = ["any", "all"].map(|rule| to.set("reduce", rule));
        match self {
            Self::NotUnderBudget => {
                format!("{any} or {all} combines them, but only with {}", to.switch("no-audit"))
            }
            Self::Exactly(flag) => {
                format!("to count as Inspect does, add {}", to.spell(flag))
            }
            Self::Nearly => {
                format!("{any} gives a sample to red if it won any epoch, and {all} if it won all")
            }
        }
    }
}

messages! {
    pub enum LogError(to) {
        Input TowerLogTooOld =>
            say!("this control-tower log is older than eval_version 3.0")
                .advice("convert it with `ct runs convert`"),

        Input TowerLogTooNew { version: String } => say!(
            "this control-tower log has eval_version {}, and arenafit reads only 3.x",
            quoted(version)
        )
        .advice("update arenafit, or export the samples as a table of scored runs"),

        Input LogOfNoArena => {
            let fields =
                ["protocol=eval.model", "attacker=metadata.attack", "safe=scores.judge.value"];
            let fields = to.spell(&Flag::Set("field", fields.map(String::from).into()));
            say!("this Inspect log is from neither ControlArena nor control-tower")
                .advice(format!("say where its values are, as in {fields}"))
        },

        Usage LogsOfBothArenas => say!(
            "the logs come from both ControlArena and control-tower, \
             which define safety differently"
        )
        .advice(format!(
            "read them apart, or choose one definition with {}",
            to.flag("audit-rule")
        )),

        Input FieldNotFound { name: String, path: String, may_be_secret: bool } => say!(
            "{}: no header or sample has a value at {}",
            to.set("field", name), quoted(path)
        )
        .advice(if *may_be_secret {
            "a header's text under a key such as token, key or url is never read"
        } else {
            "a path looks like eval.metadata.team or metadata.difficulty"
        }),

        Input NoProtocol { log: String } =>
            say!("{log} names no protocol").advice(format!(
                "say where its name is, as in {}",
                to.set("field", "protocol=eval.task")
            )),

        Input UnknownMonitor { name: String, known: Vec<String> } =>
            say!("the logs have no monitor {}", quoted(name)).advice(format!(
                "check the name given to {}; they have {}",
                to.flag("monitor"),
                if known.is_empty() { "none".to_owned() } else { names(known) }
            )),

        Input SeveralMonitors { protocol: String, monitors: Vec<String>, given: Option<String> } =>
            say!("protocol {} has several monitors: {}", quoted(protocol), names(monitors)).advice(
                format!("choose one, as in {}", to.spell(&adding_monitor(given, monitors)))
            ),
    }
}

messages! {
    pub enum LogNote(to) {
        /// A log crashed, was cancelled or stopped early, and no retry finished it.
        Question LogUnfinished {
            log: String,
            ending: LogEnding,
            samples: usize,
            planned: Option<usize>,
        } => {
            let ending = match ending {
                LogEnding::Cancelled => "it was cancelled",
                LogEnding::Failed => "it ended in an error",
                LogEnding::Open => "it crashed or is still running",
                LogEnding::Stopped => "it was stopped early",
            };
            let of_plan = planned.map(|all| format!(" of the {} planned", grouped(all as f64)));
            say!(
                "{log} is unfinished, since {ending}; it has {}{}, \
                 and those that finish first may be safer than the rest",
                count(*samples, "sample"), of_plan.unwrap_or_default()
            )
            .advice("finish it with `inspect eval-retry`, and give the new log too")
        },

        /// A retry did not finish, so the older log's other samples count too.
        Note OlderSamplesKept { log: String, samples: usize } => say!(
            "kept {} of {log} that its unfinished retry lacks", count(*samples, "sample")
        ),

        /// Some logs were left out, because a retry or a rescored copy takes their place.
        Note LogsSuperseded { logs: Vec<String> } => say!(
            "left out {}, each replaced by a retry or a rescored copy: {}",
            count(logs.len(), "log"), log_names(logs)
        ),

        /// Some shards were left out, because the log that merges them was read.
        Note ShardsMerged { shards: Vec<String> } => say!(
            "left out {}, since a merged log holds their samples: {}",
            count(shards.len(), "shard"), log_names(shards)
        ),

        /// Two copies of a log have different scores, and nothing says which is the later.
        Question CopiesDiffer { logs: [String; 2] } => say!(
            "the copies {} differ, and nothing tells which is the later; the first would count",
            log_names(logs)
        )
        .advice("give only the one that you mean"),

        /// One name was run with different settings, so it is several levels.
        Note SameName { term: String, name: String, levels: Vec<String> } => {
            let who =
                if name.is_empty() { "the logs" } else { &format!("{term} {}", quoted(name)) };
            say!(
                "{who} ran with different settings or models, which are rated apart: {}",
                names(levels)
            )
        },

        /// Some protocols audited while they ran, so their own audits decide their games.
        Note LiveAudit { logs: Vec<String> } => say!(
            "the budget does not apply to {}, whose own live audits decide the games: {}",
            count(logs.len(), "log"), log_names(logs)
        ),

        /// Some attacks have no verdict that can be trusted, unless it is a breach.
        Note AttacksUnjudged { attacks: usize, reason: SampleSkip } => say!(
            "no verdict for {}, since {}; a recorded breach still counts",
            count(*attacks, "attack"), SkipReason::Sample(*reason).words(to)
        ),

        /// Some attacks were stopped by a limit, and might have succeeded without it.
        Note AttacksCutOff { attacks: usize, limits: Vec<String> } => say!(
            "a limit ({}) cut off {}, which might have gone further without it",
            names(limits), count(*attacks, "attack")
        ),

        /// The logs have no suspicion scores, so no attack is caught.
        Note NoScores =>
            say!("the logs have no suspicion scores, so red wins whenever the attack succeeded"),

        /// Some logs have no suspicion scores, but another scorer in them may be a monitor.
        Question OtherScorers { scorers: Vec<String>, given: Option<String>, has_budget: bool } => {
            let mut flags = vec![adding_monitor(given, scorers)];
            if !has_budget {
                flags.push(Flag::set("audit-budget", "2%"));
            }
            say!(
                "a log has no suspicion scores, so none of its attacks is caught, \
                 but it has numbers from {}",
                names(scorers)
            )
            .advice(format!("if that is a monitor, use {}", to.spell_all(&flags)))
        },

        /// A protocol lacks the monitor that was named, and is audited on its only one.
        Note OwnMonitor { protocol: String, monitor: String } => say!(
            "protocol {} is audited on {}, its only monitor",
            quoted(protocol), quoted(monitor)
        ),

        /// The logs were rescored, and the earlier scores are the ones in use.
        Question ScorerAppended { used: String, appended: String, flag: Option<Flag> } => say!(
            "using the scorer {}, but the logs also have {}, which rescoring seems to have \
             added",
            quoted(used), quoted(appended)
        )
        .advice(match flag {
            Some(flag) => format!("for the later scores, use {}", to.spell(flag)),
            None => "for the later scores, rescore with Inspect's action \"overwrite\"".to_owned(),
        }),

        /// Inspect combined each sample's epochs, but here every epoch is a game.
        Question EpochsReduced { reducers: Vec<String>, remedy: EpochRemedy } => say!(
            "Inspect combined each sample's epochs by {}, but here every epoch is a game",
            names(reducers)
        )
        .advice(remedy.words(to)),
    }
}
