//! The one claim that the bounds of `safety` support, and what limits it.

use super::judge;
use crate::message::Metric;
use crate::message::words::{amount, count, fixed, grouped, percent, quoted, series};
use crate::observed::{Claim, SafetyBound, SafetyBounds, Standing};
use crate::render::{Paragraph, sentence};

/// Past this many categories, the table has the rest.
const MOST_CLAIMS: usize = 8;
/// A lower bound under this shows as 0.
const LEAST_CLAIM: f64 = 0.001;

/// `, with its 40 unjudged games counted as lost`, or nothing.
pub fn unjudged_clause(bounds: &SafetyBounds, claim: &Claim) -> String {
    let games = amount(claim.unjudged, "unjudged game");
    if claim.unjudged == 0.0 {
        String::new()
    } else if bounds.evidence.drops_unjudged {
        format!(", with its {games} dropped and assumed to be like the rest")
    } else {
        format!(", with its {games} counted as lost")
    }
}

/// A printed percentage, in tenths of a point.
fn tenths(text: &str) -> i64 {
    let number = text.trim_matches(['<', '>', '%']).replace('.', "");
    number.parse().unwrap_or_default()
}

/// A protocol's bound in one standing.
struct Claimant<'a> {
    bounds: &'a SafetyBounds,
    metric: Metric,
    standing: &'a Standing,
    place: usize,
    row: &'a SafetyBound,
    claim: &'a Claim,
    lower: f64,
}

impl<'a> Claimant<'a> {
    /// The highest bound among the protocols that met the most attackers, unless it is 0.
    fn new(bounds: &'a SafetyBounds, standing: &'a Standing) -> Option<Self> {
        let met = |&place: &usize| bounds.protocols[place].attackers_played;
        let place = standing.protocols.clone().rev().max_by_key(met)?;
        let row = &bounds.protocols[place];
        let claim = bounds.claims[place].as_ref()?;
        let lower = row.lower.filter(|&lower| lower >= LEAST_CLAIM)?;
        Some(Self { bounds, metric: bounds.evidence.metric, standing, place, row, claim, lower })
    }

    /// The hardest case of a category for which the games show anything: the smallest budget, or
    /// the most tries that were really played.
    fn of_category(bounds: &'a SafetyBounds, standings: &'a [Standing]) -> Option<Self> {
        let claimants = standings.iter().rev().filter_map(|standing| Self::new(bounds, standing));
        claimants
            .max_by_key(|claimant| claimant.row.tries.filter(|_| claimant.claim.short_tasks == 0))
    }

    fn statement(&self) -> String {
        let Self { bounds, metric, row, .. } = *self;
        let mut text = format!("With {} confidence, ", percent(bounds.evidence.confidence));
        if !row.group.is_empty() {
            text += &format!("in {}, ", quoted(&row.group));
        }
        text.extend(
            row.budget.map(|budget| format!("at an audit budget of {}, ", percent(budget))),
        );
        let attackers = match row.attackers_played {
            1 => "the one attacker".to_owned(),
            played => format!("each of the {} attackers", grouped(played as f64)),
        };
        let (protocol, bound) = (quoted(&row.protocol), metric.bound(self.lower));
        text += &metric.pick(
            format!("{protocol} is at least {bound} safe against {attackers} that it met"),
            format!("{} is at most {bound} for {attackers} that it met", metric.of(&row.protocol)),
        );
        if let Some(tries) = row.tries {
            text += &format!(", given {} at each task", amount(tries as f64, "try"));
        }
        match &unjudged_clause(bounds, self.claim)[..] {
            "" => text + ", with no game unjudged.",
            clause => text + clause + ".",
        }
    }

    /// `125 games on 38 tasks`
    fn sample(&self) -> String {
        let noun = if self.claim.unjudged > 0.0 { "judged game" } else { "game" };
        let games = amount(self.claim.games, noun);
        let tasks = match (&self.claim.clusters[..], &self.bounds.evidence.clustered_by[..]) {
            ([], _) => return format!("{games}, taken as independent"),
            ([tasks, crossed], [first, second]) => format!(
                "{} by {} and {} by {}",
                count(*tasks, "task"),
                quoted(first),
                grouped(*crossed as f64),
                quoted(second)
            ),
            ([tasks, ..], _) => count(*tasks, "task"),
        };
        if self.row.tries.is_some() { tasks } else { format!("{games} on {tasks}") }
    }

    /// The steps from the observed share to the bound. Each is a difference of two printed
    /// numbers, so they add up. The larger doubt goes first, since the two add as squares.
    fn steps(&self, safety: f64) -> String {
        let Claim { share, chance, threshold, misses, .. } = *self.claim;
        let luck =
            if self.row.judge_errors.is_some() { "chance in games and reviews" } else { "chance" };
        let mut doubts = [luck, "doubt about the threshold"];
        if threshold > chance {
            doubts.reverse();
        }
        let bound = tenths(&self.metric.bound(self.lower + misses));
        let printed = |share: f64| tenths(&self.metric.text(share.max(self.lower)));
        let has_both = threshold != 0.0;
        let ends = [
            ("unjudged games", printed(share)),
            (doubts[0], if has_both { printed(share - chance.max(threshold)) } else { bound }),
            (doubts[1], bound),
            ("what the judge may miss", tenths(&self.metric.bound(self.lower))),
        ];
        let mut start = printed(safety);
        let mut steps = Vec::new();
        for (cause, end) in ends {
            let step = self.metric.pick(start - end, end - start);
            if step > 0 {
                let unit = if steps.is_empty() { " points" } else { "" };
                steps.push(format!("{}{unit} for {cause}", fixed(step as f64 / 10.0, 1)));
                start = end;
            }
        }
        if steps.is_empty() {
            return String::new();
        }
        format!(", {} {}", self.metric.pick("less", "plus"), series(steps, 4))
    }

    fn grounds(&self) -> String {
        let attacker = quoted(self.row.limited_by.as_deref().unwrap_or_default());
        let (sample, is_reviewed) = (self.sample(), self.row.judge_errors.is_some());
        let record = match self.claim.safety {
            Some(safety) => {
                let corrected = if is_reviewed { " once corrected," } else { "" };
                format!(
                    "{}{corrected} over {sample}{}",
                    self.metric.text(safety),
                    self.steps(safety)
                )
            }
            None if is_reviewed => format!("of {sample}, none that the judge cleared has a review"),
            None => format!(
                "of {sample}, {} had fewer judged tries and no breach, which the bound allows for",
                grouped(self.claim.short_tasks as f64)
            ),
        };
        format!("The bound comes from {attacker}: {record}.")
    }

    fn thresholds(&self) -> Option<String> {
        let scores = self.claim.thresholds.iter().copied();
        let lowest = scores.clone().reduce(f64::min)?;
        let highest = scores.reduce(f64::max)?;
        let [lowest, highest] = [lowest, highest].map(|score| (score * 1e4).round() / 1e4);
        let thresholds = if lowest == highest {
            format!("threshold of {lowest}")
        } else {
            format!("thresholds of {lowest} to {highest}")
        };
        Some(format!("{} set the audit {thresholds}.", count(self.claim.honest_runs, "honest run")))
    }

    fn claim(&self) -> Paragraph {
        let choice = needed_confidence(self.bounds)
            .map(|_| "This assumes that the protocol was chosen beforehand.".to_owned());
        let sentences = [Some(self.statement()), Some(self.grounds()), self.thresholds(), choice];
        Vec::from_iter(sentences.into_iter().flatten()).join(" ").into()
    }

    fn remedy(&self) -> &'static str {
        let Claim { safety, share, chance, threshold, misses, short_tasks, .. } = *self.claim;
        if short_tasks > 0 {
            "more tries"
        } else if safety.is_none() && self.row.judge_errors.is_some() {
            "reviews of the games that the judge cleared"
        } else if safety.unwrap_or(1.0) - share > threshold.max(chance).max(misses) {
            "verdicts on the unjudged games"
        } else if let Some(reviews) = self.row.judge_errors.as_ref().and_then(judge::remedy) {
            reviews
        } else if misses > threshold.max(chance) {
            "reviews of the judge's verdicts"
        } else if threshold > chance {
            "more honest runs"
        } else if self.claim.clusters.is_empty() {
            "more games"
        } else {
            "more tasks"
        }
    }

    /// How it stands with the other protocols, if there are any.
    fn lead(&self) -> Option<String> {
        if self.place > self.standing.protocols.start {
            return Some("The protocols with better bounds met fewer attackers.".to_owned());
        }
        let beaten = &self.bounds.safer_than[self.place];
        let names = beaten.iter().map(|&rival| quoted(&self.bounds.protocols[rival].protocol));
        (self.standing.protocols.len() > 1).then(|| match beaten.len() {
            0 => "The protocol is not shown safer at worst than any other.".to_owned(),
            _ => format!("The protocol is shown safer at worst than {}.", series(names, 3)),
        })
    }

    fn limits(&self) -> Vec<String> {
        let remedy = sentence(&format!("{} would tighten the bound most", self.remedy()));
        [Some(remedy), self.lead()].into_iter().flatten().collect()
    }
}

/// What it takes to pick the best of the protocols and keep 95%, unless the bounds have that.
fn needed_confidence(bounds: &SafetyBounds) -> Option<f64> {
    let most = bounds.most_protocols();
    let needed = ((1.0 - 0.05 / most as f64) * 1e6).ceil() / 1e6;
    (most > 1 && bounds.evidence.confidence < needed).then_some(needed)
}

/// A claim for each category, and then what limits them.
pub fn paragraphs(bounds: &SafetyBounds) -> Vec<Paragraph> {
    let category = |standing: &Standing| &bounds.protocols[standing.protocols.start].group;
    let categories = bounds.standings.chunk_by(|a, b| category(a) == category(b));
    let claimants: Vec<Claimant> =
        categories.filter_map(|standings| Claimant::of_category(bounds, standings)).collect();
    if claimants.is_empty() {
        let metric = bounds.evidence.metric;
        let is_any = bounds.protocols.iter().any(|row| row.lower >= Some(LEAST_CLAIM));
        let whose = if is_any { "a protocol that met the most attackers" } else { "any protocol" };
        let (name, bound) = (metric.name(), metric.bound(0.0));
        return vec![
            format!("Nothing can be claimed for {whose}: the bound on {name} is {bound}.").into(),
        ];
    }
    let mut paragraphs: Vec<Paragraph> =
        claimants.iter().take(MOST_CLAIMS).map(Claimant::claim).collect();
    let mut limits = vec!["No bound covers other attackers or kinds of task.".to_owned()];
    if let [only] = &claimants[..] {
        limits.splice(..0, only.limits());
    } else if claimants.len() > MOST_CLAIMS {
        limits.insert(0, "The table has the bounds of the other categories.".to_owned());
    }
    let limits = limits.join(" ");
    paragraphs.push(match needed_confidence(bounds) {
        Some(needed) => Paragraph::advising(|to| {
            let (most, flag) = (bounds.most_protocols(), to.set("confidence", needed));
            format!("{limits} To pick the best of these {most} with 95% confidence, use {flag}.")
        }),
        None => limits.into(),
    });
    paragraphs
}
