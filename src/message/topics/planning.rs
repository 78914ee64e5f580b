//! Messages on `plan` and `power`.

use super::fitting::NamedLevel;
use crate::message::caller::{Caller, Flag};
use crate::message::define::{messages, say};
use crate::message::words::{
    amount, count, fixed, grouped, names, printable, quoted, series, suggestion,
};

/// How a budget falls short.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BudgetShortfall {
    NoGame { next_cost: f64 },
    BelowTwoGames { candidates: usize },
}

/// The two parts of the standard error of a protocol's safety under an audit budget.
#[derive(Clone, Debug, PartialEq)]
pub struct SafetyErrors {
    pub protocol: String,
    pub of_threshold: f64,
    pub of_attacks: f64,
}

fn matchup(levels: &[String]) -> String {
    quoted(&levels.join(" / "))
}

messages! {
    pub enum PlanError(to) {
        Usage PlanForSeveralBudgets =>
            say!("a plan is for one audit budget, since each attack counts under all of them")
                .advice(format!("give {} the one that matters most", to.flag("audit-budget"))),

        Usage WorstNeedsSides =>
            say!("{} needs protocols and attackers", to.set("goal", "worst"))
                .advice(format!("name the sides with {} and {}, or choose another goal",
                    to.flag("blue"), to.flag("red"))),

        NotEstimable NothingToFind =>
            say!("no two players can be compared, so that goal has nothing to find")
                .advice(format!("add matchups that they share with {}, or choose another {}",
                    to.flag("candidates"), to.flag("goal"))),

        Input GoalTooLarge { matchups: usize } =>
            say!("that goal has too many parts for {}", count(*matchups, "matchup"))
                .advice(format!("narrow the table with {}, or name two levels with {}",
                    to.flag("where"), to.flag("between"))),

        NotEstimable MatchupsTooUnlike =>
            say!("the matchups differ too much in safety to be planned together")
                .advice(format!("leave out the most lopsided with {}", to.flag("where"))),

        Usage BetweenWithGoal =>
            say!("{} is a goal of its own", to.subject("between"))
                .advice(format!("leave out {}", to.flag("goal"))),

        Usage BetweenWithTerm =>
            say!("{} names the one difference to ask about", to.subject("between"))
                .advice(format!("leave out {} and {}", to.flag("term"), to.flag("against"))),

        Usage BetweenNeedsTwoLevels => {
            let how = if to == Caller::Command { "give it twice" } else { "give a list" };
            let example = Flag::Set("between", vec!["audit".into(), "defer".into()]);
            say!("{} needs two different levels", to.subject("between"))
                .advice(format!("{how}, as in {}", to.spell(&example)))
        },

        Input BetweenAcrossTerms { levels: Vec<String> } =>
            say!("{}: {} are not levels of one term", to.subject("between"), names(levels))
                .advice("name two protocols, say, or two attackers"),

        Usage BetweenInSeveralTerms { levels: Vec<String> } =>
            say!("several terms have the levels {}", names(levels))
                .advice("write one as TERM=LEVEL"),

        NotEstimable BetweenDisconnected { levels: Vec<String> } =>
            say!("no matchups connect {}", names(levels))
                .advice(format!("{} with {} adds those that would",
                    to.verb("plan"), to.set("candidates", "all"))),

        Input BudgetBelowOneGame { budget: f64, cheapest: f64 } =>
            say!("{} is {budget}, and the cheapest game costs {cheapest}", to.subject("budget"))
                .advice("give the budget in the unit of the costs"),

        Input BudgetTooLarge { limit: f64 } =>
            say!("{} could buy over {}, which is the limit",
                to.subject("budget"), amount(*limit, "game"))
            .advice("plan a smaller batch"),

        Input TooManyJobs { limit: usize } =>
            say!("the plan would have over {}, which is the limit", count(*limit, "row"))
                .advice(format!("plan a smaller batch, or give {} for a row for each matchup",
                    to.set("cluster", "none"))),

        Input TooManyCandidates { limit: usize } =>
            say!("there are over {}, which is the limit", count(*limit, "candidate"))
                .advice(format!("list fewer in a file for {}, or use fewer terms",
                    to.flag("candidates"))),

        Input NoCandidates =>
            say!("there are no candidates, which by default are the matchups with judged games")
                .advice(format!("list some matchups for {}, or leave it out",
                    to.flag("candidates"))),

        Input CandidateIsSelfMatch { levels: Vec<String> } =>
            say!("the candidate {} sets a player against itself", matchup(levels))
                .advice("leave it out"),

        Input CandidateLacksName { columns: Vec<String> } =>
            say!("a candidate needs a name for each of {}", names(columns)),

        Input NoCosts =>
            say!("the table of {} has no rows", to.subject("costs"))
                .advice("give rows of term,level,cost"),

        Input CostOfUnknownTerm { name: String, known: Vec<String> } =>
            say!("no term is called {}", quoted(name)).advice(suggestion(name, known)),

        Input CostOfUnknownLevel { level: NamedLevel, known: Vec<String> } =>
            say!("no game or candidate has {level}").advice(suggestion(&level.level, known)),

        Input CostOutOfRange { level: NamedLevel, cost: f64 } =>
            say!("{level} costs {cost}").advice("a cost must be zero or more"),

        Input SecondCost { level: NamedLevel } =>
            say!("{level} has a second cost").advice("give each level once"),

        Input MissingCost { term: String, levels: Vec<String> } =>
            say!("the cost is missing for {} {}", printable(term), names(levels))
                .advice("a term with any cost needs one for each level; it may be 0"),

        Input FreeGame { levels: Vec<String> } =>
            say!("a game of {} costs 0, so no budget would limit it", matchup(levels))
                .advice("give one of its levels a cost above 0"),

        Input TooManyQuestions { questions: usize, limit: usize } =>
            say!("that makes {}, and the limit is {}",
                count(*questions, "question"), count(*limit, "question"))
            .advice(format!("ask about one level with {}, or one pair with {}",
                to.flag("against"), to.flag("between"))),
    }
}

messages! {
    pub enum PlanNote(to) {
        /// The budget ran out before any of it went to the goal.
        Warning BudgetTooSmall { shortfall: BudgetShortfall } => match *shortfall {
            BudgetShortfall::NoGame { next_cost } =>
                say!("the plan is empty: the game that is needed most costs {}", grouped(next_cost))
                    .advice(format!("raise {}", to.flag("budget"))),
            BudgetShortfall::BelowTwoGames { candidates } =>
                say!("the money runs out with {} still below 2 games",
                    count(candidates, "candidate"))
                .advice(format!("none of it went to the goal; raise {}, or use fewer terms or \
                    candidates", to.flag("budget"))),
        },

        /// The candidates name levels that have no games yet, and may be misspelt.
        Note NewLevels { levels: Vec<NamedLevel> } =>
            say!("the candidates have levels with no games yet: {}",
                series(levels.iter().map(NamedLevel::to_string), 8))
            .advice("each is taken to be about average until it has played"),

        /// Some pairs of players never met, and are no candidates.
        Note PairsNeverMet { pairs: usize } =>
            say!("{} of players never met, and the plan does not pair them", count(*pairs, "pair"))
                .advice(format!("{} adds them", to.set("candidates", "all"))),

        /// Of two crossed clusters, a plan chooses only the first.
        Note CrossedNotPlanned { column: String } =>
            say!("the plan does not choose {}; vary it within each matchup", quoted(column)),

        /// Some planned games have no task, since their conditions have had no games.
        Note NoTasksKnown =>
            say!("task is empty for conditions that have had no games; spread those over tasks of \
                their own"),

        /// The attacks add more error to every protocol's safety than the audit threshold does.
        Note HonestRunsSuffice =>
            say!("more attacks would help every protocol more than more honest runs would"),

        /// The audit threshold adds more error to some protocols' safety than the attacks do.
        Note HonestRunsNeeded { protocols: Vec<SafetyErrors> } => {
            let sentence = |errors: &SafetyErrors| format!("{} (an error of {} points from the \
             threshold, {} from attacks)",
                quoted(&errors.protocol),
                fixed(100.0 * errors.of_threshold, 1), fixed(100.0 * errors.of_attacks, 1));
            say!("more honest runs would help more than attacks for {}",
                series(protocols.iter().map(sentence), 8))
            .advice("add honest runs yourself, since the plan and its forecasts cover only \
             attacks")
        },

        /// A forecast from a pilot is itself uncertain.
        Note ForecastRough =>
            say!("these forecasts are rough: from a pilot of 25 tasks, a forecast error can be \
             0.55 to 1.35 times the true one")
            .advice("ask again as the games come in"),

        /// The pilot has too few repeats to tell what more of them would give.
        Note FewRepeats =>
            say!("under half of the games repeat a matchup on the same task, so what repeats \
                would give is unknown")
            .advice("run each matchup twice on some tasks"),

        /// The intervals are clustered by matchup, so a forecast's tasks are matchups.
        Note MatchupsAsTasks =>
            say!("the tasks here are matchups, since those differ from the ratings by more than \
                chance")
            .advice("more of them means new opponents or conditions"),

        /// No number of games like the pilot's would let `compare` find the gap for some pairs.
        Note GapOutOfReach =>
            say!("some rows are empty, since {} would not find the gap in any number of such games",
                to.verb("compare"))
            .advice(format!("either the two never met the same conditions, or their unjudged games \
                could hide the gap; {} leaves those out", to.switch("drop-unjudged"))),

        /// The forecast holds only if both kinds of crossed cluster grow.
        Note CrossedGrowth { column: String } =>
            say!("{} must grow in the same proportion as the tasks", quoted(column)),

        /// The forecast holds only if the honest runs grow with the attacks.
        Note HonestGrowth =>
            say!("the honest runs must grow in the same proportion as the attacks"),
    }
}
