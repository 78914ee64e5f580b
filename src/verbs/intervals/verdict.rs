//! In words, where the bootstrap departs from Wald's interval and why, and which to quote.

use crate::infer::comparison::{Agreement, Cause, Departure, Direction, IntervalChoice, Verdict};
use crate::infer::elo::label;
use crate::message::Caller;
use crate::message::words::{grouped, printable, quoted, series};
use crate::render::Paragraph;

fn explanation(cause: Cause) -> &'static str {
    match cause {
        Cause::Threshold => {
            "The bootstrap finds the audit threshold again in every refit, while Wald treats it as known."
        }
        Cause::AlikeClusters => "Games in one cluster are alike, which Wald ignores.",
        Cause::Weights => "Unequal weights add noise that Wald ignores.",
        Cause::FarRefits => "These rest on few wins or few losses, so refits often land far out.",
        Cause::Overdispersion => {
            "The outcomes vary more than the model expects, or the ratings hang on a few games."
        }
        Cause::Prior => {
            "The prior holds every refit near the mean, which hides how little is known."
        }
        Cause::SharedClusters => {
            "Shared clusters cancel out of a comparison, but few clusters also understate the noise."
        }
        Cause::Ties => {
            "Ties and part wins vary less than the whole wins that Wald assumes, so Wald is cautious."
        }
        Cause::NothingToResample => {
            "Some levels rest on few wins or few losses, which resampling cannot add to."
        }
        Cause::Underdispersion => {
            "The outcomes vary less than the model expects, which often means that it misses an interaction;"
        }
        Cause::Skew => "Their uncertainty is lopsided, which Wald cannot show.",
    }
}

fn choice_words(choice: IntervalChoice, to: Caller) -> String {
    let cluster = to.flag("cluster");
    let words = match choice {
        IntervalChoice::Threshold => {
            "Quote the bootstrap interval: it alone allows for the audit threshold being an estimate."
        }
        IntervalChoice::ThresholdAndClusters => {
            "Quote the bootstrap interval: it alone allows for the audit threshold being an estimate, and it is never narrower than the clustered one."
        }
        IntervalChoice::Clusters => {
            "Quote the clustered interval: it allows for shared tasks and, unlike the robust and bootstrap ones, still holds when they are few or unequal."
        }
        IntervalChoice::CrossedClusters => {
            "Quote the clustered interval: it allows for both kinds of cluster, however few. The robust one allows only for the first."
        }
        IntervalChoice::Matchups => {
            "Quote the clustered interval, which is by matchup: matchups differ from the ratings by more than chance, and the other kinds take every game as independent."
        }
        IntervalChoice::Weights => {
            "Quote the robust interval: it allows for the noise that the weights add."
        }
        IntervalChoice::Overdispersion => &format!(
            "Quote the robust interval: it does not assume that the model fits. If games share tasks, name them with {cluster}."
        ),
        IntervalChoice::FewOutcomes => &format!(
            "Quote the interval of `{}{}`: with few wins or losses, Wald's is too symmetric and the bootstrap's too sure.",
            if to == Caller::Python { "" } else { "arenafit fit " },
            to.set("interval", "profile")
        ),
        IntervalChoice::Independence => &format!(
            "Quote Wald's interval, provided that the games are independent. If they share tasks, name them with {cluster}."
        ),
    };
    words.to_owned()
}

fn departure_words(departure: &Departure) -> Paragraph {
    let direction = match departure.direction {
        Direction::Wider => "wider",
        Direction::Narrower => "narrower",
        Direction::OffCentre => "off centre",
    };
    let levels = departure.levels.iter().map(|level| {
        let name = quoted(label(&level.term, &level.level));
        format!("{} {name} ({:.2}×)", printable(&level.term), level.ratio)
    });
    let words = format!(
        "The bootstrap is {direction} for {}. {}",
        series(levels, 3),
        explanation(departure.cause)
    );
    match departure.cause {
        Cause::Underdispersion => {
            Paragraph::advising(|to| format!("{words} see {}.", to.verb("check")))
        }
        _ => words.into(),
    }
}

/// One sentence, which calls the two kinds `both` and the second kind `bootstrap`.
pub fn summary(verdict: &Verdict, both: &str, bootstrap: &str) -> String {
    let agreement = match verdict.agreement {
        Agreement::Agree => "agree",
        Agreement::Disagree => "disagree",
        Agreement::Forced => "match only because separation widens the bootstrap to Wald",
    };
    format!(
        "{both} {agreement}: {bootstrap} are {:.2} times as wide as Wald's at the median, and from {:.2} to {:.2} over {} ratings.",
        verdict.median_ratio,
        verdict.least_ratio,
        verdict.greatest_ratio,
        grouped(verdict.ratings as f64)
    )
}

pub fn lines(verdict: &Verdict) -> Vec<Paragraph> {
    let mut lines = vec![summary(verdict, "The two", "bootstrap intervals").into()];
    lines.extend(verdict.departures.iter().map(departure_words));
    lines.push(Paragraph::advising(|to| choice_words(verdict.choice, to)));
    lines
}
