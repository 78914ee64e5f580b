//! The cohort system's leaderboards, history and agent profiles.

use super::tables::{RatingAtStep, chart};
use crate::message::Result;
use crate::message::words::{count, fixed, quoted};
use crate::online::cohort::{Agent, Update};
use crate::render::{Block, Column, Shown, Table, columns};
use crate::replay::Standings;
use crate::replay::cohort::{LeagueView, MONTH, Placing, ProfileRow, WEEK};

columns! {
    const BOARD;
    fn of_placing(placing: &Placing, tier: u8, is_provisional: bool, trend: Option<f64>) {
        text "id" = placing.id,
        number "rating" = placing.rating,
        integer "games" = placing.games,
        number "interval" = placing.interval,
        number "decay" = placing.decay,
        integer "tier" = usize::from(tier),
        integer "provisional" = usize::from(is_provisional),
        number "trend" = trend,
        integer "idle_days" = placing.idle_days as usize,
    }
}

columns! {
    const HISTORY;
    fn of_update(update: &Update, games: usize, view: &LeagueView) {
        text "time" = timestamp(update.time),
        number "day" = view.day_of(update),
        text "id" = view.standings.name(update.attempt.agent),
        number "rating" = update.overall,
        integer "games" = games,
        text "category" = view.standings.name(update.attempt.category),
        number "category_rating" = update.category_rating,
        number "change" = update.change,
        text "template" = view.standings.name(update.attempt.template),
    }
}

columns! {
    const PROFILE;
    fn of_category(id: &str, row: &ProfileRow) {
        text "id" = id,
        number "rating" = row.placing.rating,
        integer "games" = row.placing.games,
        text "category" = row.category,
        number "interval" = row.placing.interval,
        integer "rank" = row.rank,
        integer "out_of" = row.out_of,
        number "week_change" = row.week_change,
        number "month_change" = row.month_change,
    }
}

fn timestamp(time: i64) -> String {
    jiff::Timestamp::from_microsecond(time).map_or(String::new(), |stamp| stamp.to_string())
}

fn signed(change: f64) -> String {
    format!("{}{}", if change >= 0.5 { "+" } else { "" }, fixed(change, 0))
}

fn plus_or_minus(interval: Option<f64>) -> Shown {
    Shown::figure(interval.map(|interval| format!("±{interval}")))
}

fn dated_table(view: &LeagueView, title: &str, columns: &[Column]) -> Table {
    let as_of = timestamp(view.now);
    let mut table = view.standings.table(format!("{title}, as of {as_of}"), columns);
    table.add_notes(view.notes());
    table.fact("as_of", as_of.into());
    table
}

fn remarks(placing: &Placing, is_provisional: bool) -> String {
    let mut remarks = Vec::new();
    if placing.rating.is_none() {
        remarks.push("not yet calibrated".to_owned());
    } else if is_provisional {
        remarks.push("provisional".to_owned());
    }
    if placing.decay > 0.0 {
        let days = count(placing.idle_days as usize, "day");
        remarks.push(format!("idle for {days}, decayed by {}", placing.decay));
    }
    remarks.join("; ")
}

/// With no category, the ratings are overall.
pub fn board(view: &LeagueView, category: Option<u32>) -> Table {
    let subject = category.map_or("Overall".to_owned(), |name| quoted(view.standings.name(name)));
    let mut table = dated_table(view, &format!("{subject} ratings of the cohort system"), BOARD);
    let mut block = Block::new("", &["", "Elo", "interval", "tier", "attempts", "trend", ""]);
    let days = view.rules.trend_days.get();
    for placing in view.placings(category) {
        let agent = view.agent(placing.name);
        let is_provisional = placing.games < view.rules.provisional_attempts.get();
        let trend = placing.rating.map(|_| view.change(agent, category, days));
        table.rows.push(of_placing(&placing, agent.tier, is_provisional, trend));
        block.rows.push(vec![
            Shown::text(placing.id),
            Shown::number(placing.rating, 0),
            plus_or_minus(placing.interval),
            Shown::count(f64::from(agent.tier)),
            Shown::count(placing.games as f64),
            Shown::figure(trend.map(signed)),
            Shown::text(remarks(&placing, is_provisional)),
        ]);
    }
    let legend = format!(
        "Sorted by rating less interval. The interval is the system's own rule of thumb \
         and has no stated confidence. The trend covers {days} days."
    );
    Table { blocks: vec![block], legend: vec![legend.into()], ..table }
}

pub fn history(view: &LeagueView) -> Table {
    let mut table = dated_table(view, "Ratings of the cohort system over time", HISTORY);
    let updates = view.updates();
    table.rows = updates.iter().map(|&(update, games)| of_update(update, games, view)).collect();
    let points = updates.iter().map(|(update, _)| RatingAtStep {
        id: view.standings.name(update.attempt.agent),
        role: None,
        step: view.day_of(update),
        rating: update.overall,
    });
    table.chart = Some(chart("day", points));
    table
}

fn highlights(view: &LeagueView, agent: &Agent) -> Vec<String> {
    let pace = match view.pace(agent) {
        1.0.. => "better than",
        ..-1.0 => "worse than",
        _ => "in line with",
    };
    let mut lines = vec![format!(
        "Tier {} is open. The last week had {} and the last 30 days {}; \
         the week's change is {pace} the weeks before it.",
        agent.tier,
        count(view.attempts_within(agent, WEEK), "rated attempt"),
        view.attempts_within(agent, MONTH)
    )];
    if let Some(best) = agent.best_attempt() {
        let template = quoted(view.standings.name(best.template));
        lines.push(format!("Best score: {} on {template} (tier {}).", best.score, best.tier));
    }
    if let Some((category, gain)) = view.most_improved(agent) {
        lines.push(format!("Most improved in 30 days: {} ({}).", quoted(category), signed(gain)));
    }
    lines
}

impl Standings {
    /// The cohort system's leaderboard for one category.
    pub fn category(&self, name: &str) -> Result<Table> {
        let view = LeagueView::new(self);
        let category = view.find(name, "category", |attempt| attempt.category)?;
        Ok(board(&view, Some(category)))
    }

    /// One agent of the cohort system: overall in the first row, then by category.
    pub fn profile(&self, agent: &str) -> Result<Table> {
        let view = LeagueView::new(self);
        let name = view.find(agent, "agent", |attempt| attempt.agent)?;
        let id = self.name(name);
        let mut table = dated_table(&view, &format!("Profile of {}", quoted(id)), PROFILE);
        let headers = ["", "Elo", "interval", "attempts", "rank", "week", "month"];
        let mut block = Block::new("", &headers);
        for row in view.profile_rows(name) {
            table.rows.push(of_category(id, &row));
            block.rows.push(vec![
                Shown::text(row.category.unwrap_or("overall")),
                Shown::number(row.placing.rating, 0),
                plus_or_minus(row.placing.interval),
                Shown::Figure(row.placing.games.to_string()),
                Shown::figure(row.rank.map(|rank| format!("{rank} of {}", row.out_of))),
                Shown::Figure(signed(row.week_change)),
                Shown::Figure(signed(row.month_change)),
            ]);
        }
        table.blocks.push(block);
        let highlights = highlights(&view, view.agent(name));
        table.fact("highlights", highlights.clone().into());
        table.legend = highlights.into_iter().map(Into::into).collect();
        Ok(table)
    }
}
