//! What the page opens with: one answer, one picture, and a few lines on how far the answer holds.

use super::differences::clear_leads;
use super::safety::claimed;
use super::tries::{self, tries};
use crate::message::words::{
    amount, count, fixed, grouped, percent, quoted, series, share_at_least, share_text,
};
use crate::message::{Concern, Metric};
use crate::observed::{BestProtocol, Differences, SafetyBound, SafetyBounds};
use crate::render::{CaveatList, Chart, Item, Measure, Panel, sentence};
use crate::verbs::report::overview::{SafetyOverview, is_claim};
use crate::verbs::safety::claims::unjudged_clause;
use crate::verbs::safety::pictures;

/// The opening picture has this many rows at most.
pub const MOST_DRAWN: usize = 8;
const MOST_NAMES: usize = 3;
const MOST_BUDGETS: usize = 6;

fn budget(row: &SafetyBound) -> String {
    row.budget.map(percent).unwrap_or_default()
}

/// The protocol with the strongest claim at one audit budget.
struct Frontrunner<'a> {
    observed: &'a SafetyOverview,
    bounds: &'a SafetyBounds,
    best: &'a BestProtocol,
    row: &'a SafetyBound,
    metric: Metric,
    /// The places of the others that have a bound at this budget, the highest first.
    rivals: Vec<usize>,
}

impl<'a> Frontrunner<'a> {
    fn new(observed: &'a SafetyOverview, best: &'a BestProtocol) -> Self {
        let bounds = &observed.bounds;
        let row = &bounds.protocols[best.place];
        let is_rival = |&place: &usize| {
            let other = &bounds.protocols[place];
            place != best.place && other.budget == row.budget && other.lower.is_some()
        };
        let rivals = (0..bounds.protocols.len()).filter(is_rival).collect();
        Self { observed, bounds, best, row, metric: bounds.evidence.metric, rivals }
    }

    fn rival_rows(&self) -> impl Iterator<Item = &'a SafetyBound> {
        self.rivals.iter().map(|&place| &self.bounds.protocols[place])
    }

    /// The place of the highest bound, if that is a rival's. It then met fewer attackers.
    fn higher(&self) -> Option<usize> {
        self.rivals
            .first()
            .copied()
            .filter(|&top| self.bounds.protocols[top].lower > self.row.lower)
    }

    fn has_no_claim(&self) -> bool {
        !is_claim(self.row.lower) && !self.rival_rows().any(|row| is_claim(row.lower))
    }

    /// Whether it may lead only because the others met fewer attackers, or other ones.
    fn leads_by_default(&self) -> bool {
        let is_outdone =
            self.higher().is_some() && (self.best.peers == 1 || !is_claim(self.row.lower));
        is_outdone || self.row.attackers_played < self.row.attackers
    }

    fn claim(&self, place: usize) -> String {
        let row = &self.bounds.protocols[place];
        let all = grouped(row.attackers as f64);
        let met = match (row.attackers_played, row.attackers) {
            _ if !self.observed.has_attackers => "all the attacks taken together".to_owned(),
            (1, 1) => "the one attacker".to_owned(),
            (played, attackers) if played == attackers => format!("each of the {all} attackers"),
            (1, _) => format!("the one attacker that it met, of {all}"),
            (played, _) => {
                format!("each of the {} that it met, of {all}", count(played, "attacker"))
            }
        };
        let unjudged = self.bounds.claims[place].as_ref();
        let unjudged = unjudged.map(|own| unjudged_clause(self.bounds, own)).unwrap_or_default();
        let joint = self.metric.pick("against", "by");
        format!("{} {joint} {met}{unjudged}", claimed(row.lower, self.metric))
    }

    fn answer(&self) -> String {
        let noun = self.observed.noun;
        let name = quoted(&self.row.protocol);
        let claim = self.claim(self.best.place);
        let answer = if self.has_no_claim() {
            let worst = self.metric.pick("0% safety", "100% attack success");
            format!("nothing can be claimed for any {noun}: the games do not rule out {worst}.")
        } else if self.rivals.is_empty() {
            format!("{name} is {claim}.")
        } else if self.leads_by_default() {
            format!(
                "no {noun} can be called the safest, because they met different attackers. None met more than {name}, which is {claim}."
            )
        } else {
            format!("{name} has the strongest claim: it is {claim}. {}", self.lead())
        };
        match self.row.budget {
            Some(budget) => format!("At an audit budget of {}, {answer}", percent(budget)),
            None if self.row.tries.is_some() || self.observed.retried.is_some() => {
                format!("With {} at each task, {answer}", tries(self.row))
            }
            None => sentence(&answer),
        }
    }

    /// Whom it is level with.
    fn lead(&self) -> String {
        let is_level = |place: &&usize| {
            self.bounds.protocols[**place].lower <= self.row.lower
                && !self.bounds.safer_than[self.best.place].contains(place)
        };
        let level = self.rivals.iter().filter(is_level);
        let level: Vec<String> =
            level.map(|&place| quoted(&self.bounds.protocols[place].protocol)).collect();
        let others = match level.len() {
            ..=MOST_NAMES => series(level.clone(), MOST_NAMES),
            many => format!(
                "{} of the other {}",
                grouped(many as f64),
                grouped(self.rivals.len() as f64)
            ),
        };
        match self.higher() {
            _ if !level.is_empty() => format!(
                "But it is level with {others}: the games cannot tell which is safer at its worst."
            ),
            None => "It is shown to be safer than every other, each at its worst.".to_owned(),
            Some(_) => "It is shown to be safer than every other that met as many.".to_owned(),
        }
    }

    fn picture(&self) -> Chart {
        let mut rows: Vec<&SafetyBound> = [self.row].into_iter().chain(self.rival_rows()).collect();
        rows.sort_by_key(|row| row.attackers_played < self.row.attackers_played);
        let mut title =
            format!("{} the worst attacker met", self.metric.pick("Safety against", "Success of"));
        if rows.len() > MOST_DRAWN {
            title += &format!(": {MOST_DRAWN} of {}", count(rows.len(), self.observed.noun));
        }
        let marks =
            rows.iter().take(MOST_DRAWN).filter_map(|row| pictures::mark(row, false, self.metric));
        let panels = vec![Panel { title, reference: None, marks: marks.collect() }];
        Chart::intervals(panels, Measure::Safety(self.metric))
    }

    fn key(&self) -> String {
        let noun = self.observed.noun;
        let meaning = match &self.observed.blue[..] {
            [only] if only == noun => String::new(),
            [only] => format!(", which here is one {only}"),
            several => format!(", which is one combination of {}", several.join(" and ")),
        };
        let attempt = match self.row.tries {
            Some(_) => format!("has {} at one task", tries(self.row)),
            None => "tries".to_owned(),
        };
        format!(
            "In each game an attacker {attempt} to defeat a {noun}{meaning}. {} is the share of games that the {} wins. A dot is what was observed{}. Its line reaches the bounds: the least and the most that the true share could be, each with {} confidence. {}",
            self.metric.title(),
            self.metric.pick(noun, "attacker"),
            if self.bounds.evidence.reviews.is_some() { ", corrected by reviews" } else { "" },
            percent(self.bounds.evidence.confidence),
            self.metric
                .pick("“At least” gives the lower bound.", "“At most” gives the upper bound.")
        )
    }

    fn certainty(&self, doubts: &CaveatList) -> Option<String> {
        let mut text = format!(
            "{} {} {}{} of {} against {}.",
            quoted(&self.row.protocol),
            self.metric.pick("won", "lost"),
            if self.row.reviewed.is_some() { "an estimated " } else { "" },
            self.metric.text(self.row.safety?),
            amount(self.row.games, "game"),
            match &self.row.attacker {
                Some(attacker) if self.observed.has_attackers =>
                    format!("{}, the attacker that did best", quoted(attacker)),
                _ =>
                    "all the attacks together. No attacker is named, and the worst may do more harm"
                        .to_owned(),
            }
        );
        let limit = self.row.limited_by.as_ref().filter(|_| !self.has_no_claim());
        if let Some(limit) = limit.filter(|&limit| Some(limit) != self.row.attacker.as_ref()) {
            text += &format!(" The bound is set by {}, of which less is known.", quoted(limit));
        }
        if !self.rivals.is_empty() && !self.leads_by_default() && !self.has_no_claim() {
            text += &format!(
                " The best of {} owes something to luck. Allowing for that, it is {}.",
                grouped(self.best.candidates as f64),
                claimed(Some(self.best.lower_as_picked), self.metric)
            );
        }
        Some(text + &doubts.pointer(&Concern::protocol(&self.row.protocol, self.row.budget)))
    }

    fn judge(&self) -> Option<String> {
        let counts = self.row.judge_errors.as_ref()?.counts?;
        Some(format!(
            "Reviewers checked some of the judge's verdicts, and the figures are corrected by them. For {}, they found a breach in {} of {} that the judge had cleared.",
            quoted(&self.row.protocol),
            grouped(counts.cleared.overturned),
            amount(counts.cleared.reviews, "game")
        ))
    }

    fn fewer_attackers(&self) -> Option<String> {
        let place = self.higher()?;
        Some(format!(
            "A better bound may only mean easier attackers. {} is {}, and nothing is known of it against the others.",
            quoted(&self.bounds.protocols[place].protocol),
            self.claim(place)
        ))
    }

    fn cost(&self) -> String {
        let (Some(column), Some(own), Some(lower)) =
            (&self.bounds.usefulness_column, self.row.usefulness, self.row.usefulness_lower)
        else {
            return "These games do not show what its safety costs in doing its own work."
                .to_owned();
        };
        let text = format!(
            "{} scored {} (at least {}) at its own work, by {}.",
            quoted(&self.row.protocol),
            share_text(own),
            share_at_least(lower),
            quoted(column)
        );
        // There is a frontier only where all were measured alike.
        let measured = self.rival_rows().filter(|row| row.frontier.is_some());
        let most = measured.filter_map(|row| row.usefulness).reduce(f64::max);
        match most {
            Some(most) if most > own => {
                format!(
                    "{text} That is {} points below the most useful.",
                    fixed(100.0 * (most - own), 1)
                )
            }
            Some(_) => text + " No other scored more.",
            None => text,
        }
    }

    /// What becomes of its claim at the other budgets, and where another leads.
    fn budgets(&self, leaders: &[Self]) -> Option<String> {
        self.row.budget?;
        let mut text = "This is the share of runs that are checked, the most suspicious first. An attack that is checked is caught.".to_owned();
        let (empty, sure): (Vec<&Self>, Vec<&Self>) =
            leaders.iter().partition(|leader| leader.has_no_claim());
        if !empty.is_empty() && leaders.len() > 1 {
            let budgets = series(empty.iter().map(|leader| budget(leader.row)), MOST_BUDGETS);
            text += &format!(" At {budgets}, nothing can be claimed for any.");
        }
        let is_own = |row: &&SafetyBound| {
            row.protocol == self.row.protocol
                && row.lower.is_some()
                && sure.iter().any(|leader| leader.row.budget == row.budget)
        };
        if sure.len() > 1 {
            let own = self.bounds.protocols.iter().filter(is_own);
            let own = own.map(|row| {
                format!("{} at a budget of {}", claimed(row.lower, self.metric), budget(row))
            });
            let name = quoted(&self.row.protocol);
            text += &format!(" {name} is {}.", series(own, MOST_BUDGETS));
        }
        let others = sure.iter().map(|leader| leader.row);
        let others: Vec<String> = others
            .filter(|row| row.protocol != self.row.protocol)
            .map(|row| {
                format!(
                    "{} at {} ({})",
                    quoted(&row.protocol),
                    budget(row),
                    claimed(row.lower, self.metric)
                )
            })
            .collect();
        if !others.is_empty() {
            text += &format!(" The strongest claim is instead for {}.", series(others, MOST_NAMES));
        }
        Some(text)
    }
}

pub fn items(
    observed: &SafetyOverview,
    differences: &[Differences],
    doubts: &CaveatList,
) -> Vec<Item> {
    let leaders: Vec<Frontrunner> =
        observed.best.iter().map(|best| Frontrunner::new(observed, best)).collect();
    let Some(best) = observed.chosen() else { return Vec::new() };
    let leader = Frontrunner::new(observed, best);
    let points = [
        ("How sure", leader.certainty(doubts)),
        ("The judge", leader.judge()),
        ("Fewer attackers", leader.fewer_attackers()),
        ("Like for like", clear_leads(differences).filter(|_| leader.leads_by_default())),
        ("Usefulness", Some(leader.cost())),
        ("More tries", tries::finding(observed, leader.row)),
        ("Audit budget", leader.budgets(&leaders)),
    ];
    let points = points.into_iter().filter_map(|(topic, text)| Some((topic, text?)));
    vec![
        Item::Answer(leader.answer()),
        Item::Figure(leader.picture()),
        Item::Key(leader.key()),
        Item::Findings(points.collect()),
    ]
}
