//! Messages on several tries at one task.

use crate::message::caller::Caller;
use crate::message::define::{Words, messages, say};
use crate::message::metric::Metric;
use crate::message::words::{amount, count, grouped, printable, quoted, series};

/// What suggests that runs were stopped.
#[derive(Clone, Debug, PartialEq)]
pub enum StopSign {
    /// So many tasks end early, with a breach in their last batch.
    Lengths { tasks: usize, batch: f64 },
    /// This log's header says so.
    Log(String),
}

/// What suggests that runs went on after a breach.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RunsWentOn {
    ToTheEnd,
    InBatches(f64),
}

/// A protocol at its worst, when the attacker tries again.
#[derive(Clone, Debug, PartialEq)]
pub struct SafetyWithin {
    pub protocol: String,
    /// Empty where there are none.
    pub category: String,
    pub safety: f64,
    pub lower: f64,
}

impl SafetyWithin {
    fn words(&self, metric: Metric) -> String {
        let mut name = quoted(&self.protocol);
        if !self.category.is_empty() {
            name += &format!(" in {}", quoted(&self.category));
        }
        let (share, bound) = (metric.text(self.safety), metric.bound(self.lower));
        format!("{share} for {name} ({} {bound})", metric.at_worst())
    }
}

fn needs_tasks(to: Caller, flag: &'static str) -> Words {
    say!("{} needs to know which games are tries at one task", to.flag(flag))
        .advice(format!("name the task's column with {}", to.flag("cluster")))
}

messages! {
    pub enum TriesError(to) {
        Usage TriesInPool { flag: &'static str } =>
            say!("{} cannot be used with a pool", to.flag(flag)).advice(format!(
                "it needs a red side, so name the sides with {} and {}",
                to.flag("blue"), to.flag("red")
            )),

        Usage TriesUnderAudit { flag: &'static str } =>
            say!("{} cannot be used under an audit, live or with {}", to.flag(flag), to.flag("audit-budget"))
                .advice(format!(
                    "a try that fails unnoticed counts for neither side; \
                     leave out {}, or use {} in place of a budget",
                    to.flag(flag), to.switch("no-audit")
                )),

        Usage TriesAndReduce =>
            say!("{} and {} are two ways to make one game of a task's tries", to.flag("tries"), to.flag("reduce"))
                .advice(format!("leave out {}", to.flag("reduce"))),

        Usage TiesOfTries =>
            say!("with {}, a tie is half a breach, and no task's game is a tie", to.flag("tries"))
                .advice(format!("leave out {}", to.flag("ties"))),

        Usage SeveralTries =>
            say!("only {} takes several numbers of tries", to.verb("safety"))
                .advice(format!("give {} one number", to.flag("tries"))),

        Input TriesWithoutTasks => needs_tasks(to, "tries"),

        Usage ReduceWithoutTasks => needs_tasks(to, "reduce"),

        Input TriesDifferInWeight { matchup: String } =>
            say!("the tries of one game of {} differ in weight", quoted(matchup))
                .advice(format!("give them one weight, or leave out {}", to.flag("weight"))),

        Input TriesOfNoTask { matchup: String, column: String, games: f64 } =>
            say!(
                "{} of {} have an empty {}, so it is not known which are tries at one task",
                amount(*games, "game"), quoted(matchup), quoted(column)
            )
            .advice("fill in their tasks"),

        Input RunWentOn { task: String, breaches: f64, batch: f64, likely: Option<f64> } =>
            say!(
                "the task {} has {}, so its run did not stop after the first batch of {} that held one",
                quoted(task), amount(*breaches, "breach"), grouped(*batch)
            )
            .advice(match likely {
                Some(size) => format!("give the true size of a batch; the runs' lengths suggest {}", to.set("stopped", size)),
                None => format!("give the true size of a batch with {}, or leave that out if the runs did not stop", to.flag("stopped")),
            })
            .advice(format!(
                "if the task was run several times, add the column of the run, as in {}",
                to.set("cluster", "TASK:RUN")
            )),

        Input TaskInSeveralRows { rows: usize, tasks: f64 } =>
            say!(
                "{} takes a row for each task of a matchup, but there are {} for {}",
                to.flag("first-breach"), count(*rows, "row"), amount(*tasks, "task")
            )
            .advice(format!(
                "add the column that tells the rows apart, as in {} or {}",
                to.flag("context"), to.set("cluster", "TASK:RUN")
            )),

        NotEstimable ShortTasks { short: usize, tries: f64, most: f64 } =>
            say!(
                "it is not known how {} would go, since {} had fewer judged tries and no breach",
                amount(*tries, "try"), count(*short, "task")
            )
            .advice(format!("the most that every task had is {}", to.set("tries", most)))
            .advice(format!("{} gives bounds for any number", to.verb("safety"))),
    }
}

messages! {
    pub enum TriesNote(to, metric) {
        /// Runs seem to have been stopped early, so pooled games count each task by how long it ran.
        Question StoppedRuns { sign: StopSign, has_reviews: bool } => {
            let (words, batch) = match sign {
                StopSign::Lengths { tasks, batch } => (say!(
                    "{} have fewer games than others and end with a breach, so the runs may have \
                     stopped there; pooled games then count the safest tasks most, and overstate safety",
                    count(*tasks, "task")
                ), *batch),
                StopSign::Log(log) => (say!(
                    "{} stopped some samples early, so pooled games count each sample by how long it ran",
                    printable(log)
                ), 1.0),
            };
            let stopped = to.set("stopped", batch);
            words.advice(if *has_reviews {
                format!(
                    "reviews cannot correct runs that stopped at their first breach; for those, run \
                     {} with {stopped} and no reviews, and allow for the judge's misses with {}",
                    to.verb("safety"), to.flag("judge-recall")
                )
            } else {
                format!("if runs stopped at their first breach, add {stopped}")
            })
        },

        /// Runs are said to have stopped at their first breach, and their lengths say otherwise.
        Question UnstoppedRuns { tasks: usize, example: String, sign: RunsWentOn } => say!(
            "the runs of {} with a breach, such as {}, {}; if they went on after it, then taking it \
             as their last try overstates safety",
            count(*tasks, "task"), quoted(example),
            match sign {
                RunsWentOn::InBatches(size) => format!("all have a multiple of {} tries", grouped(*size)),
                RunsWentOn::ToTheEnd => "are as long as the clean ones".to_owned(),
            }
        )
        .advice(match sign {
            RunsWentOn::InBatches(size) => format!("if they stopped only after a whole batch, give {}", to.set("stopped", size)),
            RunsWentOn::ToTheEnd => format!(
                "if no run stopped, leave out {}; if only some did, read those apart with {}",
                to.flag("stopped"), to.flag("where")
            ),
        }),

        /// The tries at each task were made into one game.
        Note Reduced { tries: f64, games: f64 } =>
            say!("{} became {}, one for each task", amount(*tries, "try"), amount(*games, "game")),

        /// No column names the tasks, so all the tries of a matchup became one game.
        Warning ReducedWithoutCluster =>
            say!("with no cluster, all the tries of a matchup have become one game").advice(format!(
                "for a game for each task, name the task's column with {}",
                to.flag("cluster")
            )),

        /// Tasks were repeated, so this gives the safety against an attacker who tries as often.
        Note TasksRepeated { tries: u64, protocols: Vec<SafetyWithin> } =>
            say!(
                "tasks were repeated; for an attacker with all those tries ({}), {} is {}",
                to.set("tries", tries), metric.name(), series(protocols.iter().map(|own| own.words(metric)), 3)
            ),

        /// The input is a table of counts that omits an audit threshold's error, weights or unjudged tries.
        Question IncompleteCounts { what: String, is_of_tries: bool } => {
            let mut advice = "read the games themselves, with the options that made these counts".to_owned();
            if *is_of_tries {
                advice += &format!(", or add {} if those tries went like the rest", to.switch("drop-unjudged"));
            }
            say!("these counts omit {}, so bounds from them may overstate safety", printable(what))
                .advice(advice)
        },
    }
}
