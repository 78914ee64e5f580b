//! In words, where the bootstrap departs from Wald's interval and why.

use crate::infer::comparison::{Agreement, Cause, Departure, Direction, Verdict};
use crate::infer::elo::label;
use crate::words::{grouped, printable, quoted, series};

fn explanation(cause: Cause) -> &'static str {
    match cause {
        Cause::Threshold => {
            "The bootstrap finds the audit threshold again in every refit, while Wald treats it as known. Use the bootstrap."
        }
        Cause::AlikeClusters => {
            "Games in one cluster are alike, which Wald ignores. Use the robust or the bootstrap interval."
        }
        Cause::Weights => "Unequal weights add noise that Wald ignores. Use the robust interval.",
        Cause::FarRefits => {
            "These rest on few wins or few losses, so refits often land far out. Check them with --interval profile."
        }
        Cause::Overdispersion => {
            "The outcomes vary more than the model expects, or the ratings hang on a few games. Use the robust or the bootstrap interval."
        }
        Cause::Prior => {
            "The prior holds every refit near the mean, which hides how little is known. Use Wald."
        }
        Cause::SharedClusters => {
            "Shared clusters cancel out of a comparison, but few clusters also understate the noise. With fewer than 20, use the wider."
        }
        Cause::Ties => {
            "Ties and part wins vary less than the whole wins that Wald assumes, so Wald is cautious."
        }
        Cause::NothingToResample => {
            "Some levels rest on few wins or few losses, which resampling cannot add to. Use Wald, or --interval profile."
        }
        Cause::Underdispersion => {
            "The outcomes vary less than the model expects, which often means that it misses an interaction; see `arenafit check`."
        }
        Cause::Skew => {
            "Their uncertainty is lopsided, which Wald cannot show; try --interval profile."
        }
    }
}

fn departure_words(departure: &Departure) -> String {
    let direction = match departure.direction {
        Direction::Wider => "wider",
        Direction::Narrower => "narrower",
        Direction::OffCentre => "off centre",
    };
    let levels = departure.levels.iter().map(|level| {
        let name = quoted(label(&level.term, &level.level));
        format!("{} {name} ({:.2}×)", printable(&level.term), level.ratio)
    });
    format!(
        "The bootstrap is {direction} for {}. {}",
        series(levels, 3),
        explanation(departure.cause)
    )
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

pub fn lines(verdict: &Verdict) -> Vec<String> {
    let mut lines = vec![summary(verdict, "The two", "bootstrap intervals")];
    lines.extend(verdict.departures.iter().map(departure_words));
    lines
}
