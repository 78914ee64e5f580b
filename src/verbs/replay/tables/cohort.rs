//! The cohort system's leaderboards, history and agent profiles.

use super::common::{RatingAtStep, chart};
use crate::message::words::{count, fixed, quoted};
use crate::render::{Block, Column, Shown, Table, columns};
use crate::replay::ReplayBasis;
use crate::replay::cohort::{
    AttemptRating, BestAttempt, CohortBoard, CohortHistory, CohortStanding, Gain, Pace, Profile,
    ProfileRow,
};

columns! {
    const BOARD;
    fn of_standing(row: &CohortStanding) {
        text "id" = row.placing.id,
        number "rating" = row.placing.rating,
        integer "games" = row.placing.games,
        number "interval" = row.placing.interval,
        number "decay" = row.placing.decay,
        integer "tier" = usize::from(row.tier),
        integer "provisional" = usize::from(row.provisional),
        number "trend" = row.trend,
        integer "idle_days" = row.placing.idle_days as usize,
    }
}

columns! {
    const HISTORY;
    fn of_attempt(row: &AttemptRating) {
        text "time" = timestamp(row.time),
        number "day" = row.day,
        text "id" = row.id,
        number "rating" = row.rating,
        integer "games" = row.games,
        text "category" = row.category,
        number "category_rating" = row.category_rating,
        number "change" = row.change,
        text "template" = row.template,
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

fn dated_table(basis: &ReplayBasis, as_of: i64, title: &str, columns: &[Column]) -> Table {
    let mut table = basis.table(format!("{title}, as of {}", timestamp(as_of)), columns);
    table.fact("as_of", timestamp(as_of).into());
    table
}

fn remarks(CohortStanding { placing, provisional, .. }: &CohortStanding) -> String {
    let mut remarks = Vec::new();
    if placing.rating.is_none() {
        remarks.push("not yet calibrated".to_owned());
    } else if *provisional {
        remarks.push("provisional".to_owned());
    }
    if placing.decay > 0.0 {
        let days = count(placing.idle_days as usize, "day");
        remarks.push(format!("idle for {days}, decayed by {}", placing.decay));
    }
    remarks.join("; ")
}

impl CohortBoard<'_> {
    pub fn table(&self) -> Table {
        let subject = self.category.map_or("Overall".to_owned(), quoted);
        let title = format!("{subject} ratings of the cohort system");
        let mut table = dated_table(&self.basis, self.as_of, &title, BOARD);
        let mut block = Block::new("", &["", "Elo", "interval", "tier", "attempts", "trend", ""]);
        for standing in &self.rows {
            let CohortStanding { placing, tier, trend, .. } = standing;
            table.rows.push(of_standing(standing));
            block.rows.push(vec![
                Shown::text(placing.id),
                Shown::number(placing.rating, 0),
                plus_or_minus(placing.interval),
                Shown::count(f64::from(*tier)),
                Shown::count(placing.games as f64),
                Shown::figure(trend.map(signed)),
                Shown::text(remarks(standing)),
            ]);
        }
        table.blocks.push(block);
        table.legend.push(
            format!(
                "Sorted by rating less interval. The interval is the system's own rule of thumb \
             and has no stated confidence. The trend covers {} days.",
                self.trend_days
            )
            .into(),
        );
        table
    }
}

impl CohortHistory<'_> {
    pub fn table(&self) -> Table {
        let title = "Ratings of the cohort system over time";
        let mut table = dated_table(&self.basis, self.as_of, title, HISTORY);
        table.rows = self.rows.iter().map(of_attempt).collect();
        let points = self.rows.iter().map(|row| RatingAtStep {
            id: row.id,
            role: None,
            step: row.day,
            rating: row.rating,
        });
        table.chart = Some(chart("day", points));
        table
    }
}

impl Profile<'_> {
    pub fn table(&self) -> Table {
        let title = format!("Profile of {}", quoted(self.id));
        let mut table = dated_table(&self.basis, self.as_of, &title, PROFILE);
        let headers = ["", "Elo", "interval", "attempts", "rank", "week", "month"];
        let mut block = Block::new("", &headers);
        for row in &self.rows {
            table.rows.push(of_category(self.id, row));
            let rank = row.rank.map(|rank| format!("{rank} of {}", row.out_of));
            block.rows.push(vec![
                Shown::text(row.category.unwrap_or("overall")),
                Shown::number(row.placing.rating, 0),
                plus_or_minus(row.placing.interval),
                Shown::Figure(row.placing.games.to_string()),
                Shown::figure(rank),
                Shown::Figure(signed(row.week_change)),
                Shown::Figure(signed(row.month_change)),
            ]);
        }
        table.blocks.push(block);
        let highlights = self.highlights();
        table.fact("highlights", highlights.clone().into());
        table.legend = highlights.into_iter().map(Into::into).collect();
        table
    }

    fn highlights(&self) -> Vec<String> {
        let pace = match self.pace {
            Pace::Better => "better than",
            Pace::Steady => "in line with",
            Pace::Worse => "worse than",
        };
        let mut lines = vec![format!(
            "Tier {} is open. The last week had {} and the last 30 days {}; \
             the week's change is {pace} the weeks before it.",
            self.tier,
            count(self.week_attempts, "rated attempt"),
            self.month_attempts
        )];
        if let Some(BestAttempt { score, template, tier }) = self.best {
            lines.push(format!("Best score: {score} on {} (tier {tier}).", quoted(template)));
        }
        if let Some(Gain { category, change }) = self.most_improved {
            let category = quoted(category);
            lines.push(format!("Most improved in 30 days: {category} ({}).", signed(change)));
        }
        lines
    }
}
