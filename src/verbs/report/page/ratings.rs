//! The page's ratings, each beside its rank. What is said of the best comes from those ranks.

use hashbrown::HashMap;

use super::answer::MOST_DRAWN;
use crate::data::Side;
use crate::infer::elo::{Heading, Meaning, label};
use crate::infer::ranks::{Rank, RankedGroup, Ranks};
use crate::infer::{Limits, Rating};
use crate::message::Concern;
use crate::message::words::{grouped, percent, quoted, series};
use crate::model::Status;
use crate::render::{
    Block, CaveatList, Chart, Item, Measure, Panel, Shown, Table, bars, columns, decimals_for,
};
use crate::verbs::describe::ends;
use crate::verbs::fit::mark;
use crate::verbs::report::overview::Overview;

columns! {
    const COLUMNS;
    fn values(rating: &Rating, rank: Option<&Rank>) {
        text "term" = rating.term,
        text "level" = rating.level,
        number "elo" = rating.elo,
        number "lower" = rating.lower,
        number "upper" = rating.upper,
        integer "rank" = rank.map(|rank| rank.place),
        integer "rank_lower" = rank.map(|rank| rank.best),
        integer "rank_upper" = rank.map(|rank| rank.worst),
        number "games" = rating.games,
        text "status" = rating.status(),
        text "group" = rating.group,
    }
}

fn leader_words(ranked: &RankedGroup) -> Option<String> {
    let (top, rest) = ranked.ranks.split_first().filter(|(_, rest)| !rest.is_empty())?;
    let start = format!(
        "The highest-rated {} of {} is {}",
        ranked.heading.term,
        grouped(ranked.ranks.len() as f64),
        quoted(&top.level)
    );
    if top.worst == 1 {
        return Some(format!("{start}, and it is clearly first."));
    }
    let close: Vec<String> =
        rest.iter().filter(|rank| rank.best == 1).map(|rank| quoted(&rank.level)).collect();
    let rivals = if close.is_empty() {
        String::new()
    } else {
        format!(", and it is level with {}, which could also be first", series(close, 3))
    };
    Some(format!("{start}. Its rank could be 1 to {}{rivals}.", top.worst))
}

fn finding(term: &str, ranks: &Ranks, doubts: &CaveatList) -> Option<String> {
    let [ranked] = &ranks.groups[..] else {
        let groups = ranks.groups.len();
        return (groups > 1).then(|| format!("No {term} can be called the best: they fall into {groups} groups that cannot be compared."));
    };
    Some(leader_words(ranked)? + &doubts.pointer(&Concern::new(term, &ranked.ranks[0].level)))
}

fn findings(overview: &Overview, doubts: &CaveatList) -> Vec<String> {
    overview
        .ranks
        .iter()
        .filter_map(|(term, ranks)| finding(term, ranks.as_ref().ok()?, doubts))
        .collect()
}

fn decimals(rows: &[Rating]) -> usize {
    decimals_for(rows.iter().filter_map(Rating::limits).map(Limits::width))
}

/// What a page opens with where there are no protocols: who leads, and a picture of the first term.
pub fn opening(overview: &Overview, doubts: &CaveatList) -> Vec<Item> {
    let mut items: Vec<Item> = findings(overview, doubts).into_iter().map(Item::Answer).collect();
    let ratings = &overview.ratings;
    let Some((heading, rows)) = ratings.terms.first() else { return items };
    let mut title = format!("Ratings by {}", heading.term);
    if rows.len() > MOST_DRAWN {
        title += &format!(": the first {MOST_DRAWN} of {}", grouped(rows.len() as f64));
    }
    let rows = &ratings.rows[rows.clone()];
    let marks = rows.iter().take(MOST_DRAWN).filter_map(|rating| mark(rating, decimals(rows)));
    let panels = vec![Panel { title, reference: None, marks: marks.collect() }];
    items.push(Item::Figure(Chart::intervals(panels, Measure::Elo)));
    items.push(Item::Key(format!(
        "Each is rated by the games that it won, and by whom it won them against. A dot is a rating, and its line spans what the true rating could be, with {} confidence.",
        percent(ratings.basis.confidence)
    )));
    items
}

fn meaning(heading: &Heading) -> &'static str {
    match heading.meaning {
        Meaning::Players(Side::Blue) | Meaning::Adjustment(Side::Blue | Side::Context) => {
            "higher is safer"
        }
        Meaning::Players(Side::Red) | Meaning::Adjustment(Side::Red) => "higher is more dangerous",
        Meaning::Players(_) | Meaning::Adjustment(_) => "higher is stronger",
        Meaning::Included => "already part of its players' ratings",
        Meaning::Advantage => "the edge of the defender, or of the first player",
        Meaning::Covariate => "points for each unit, to the defender or the first player",
        Meaning::Tie => "higher means more ties",
    }
}

fn remark(rating: &Rating) -> &'static str {
    match rating.status {
        Status::Separated => "a stand-in",
        Status::Unrated => "no games",
        Status::Anchor => "fixed",
        Status::Ok | Status::Included => "",
    }
}

fn could_be(rank: &Rank) -> String {
    if rank.best == rank.worst {
        return rank.best.to_string();
    }
    format!("{} to {}", rank.best, rank.worst)
}

fn of_term(
    overview: &Overview,
    heading: &Heading,
    rows: &[Rating],
    doubts: &CaveatList,
) -> [Item; 2] {
    let own = overview.ranks.iter().filter(|(term, _)| *term == heading.term);
    let own = own.flat_map(|(_, ranks)| ranks);
    let ranks = own.flat_map(|ranks| &ranks.groups).flat_map(|ranked| &ranked.ranks);
    let ranks: HashMap<&str, &Rank> = ranks.map(|rank| (&rank.level[..], rank)).collect();
    let decimals = decimals(rows);
    let marks: Vec<_> = rows.iter().filter_map(|rating| mark(rating, decimals)).collect();
    let mut bars = bars(&marks).into_iter();
    let interval = format!("{} interval", percent(overview.ratings.basis.confidence));
    let is_pool = overview.ratings.basis.fit.pairwise
        && heading.meaning == Meaning::Adjustment(Side::Context);
    let meaning = if is_pool { "higher favours the first player" } else { meaning(heading) };
    let title = format!("Ratings by {}: {meaning}", heading.term);
    let rank_of = |rating: &Rating| ranks.get(&rating.level[..]).copied();
    let shown = |rating: &Rating| {
        let rank = rank_of(rating);
        let bar = rating.elo.and_then(|_| bars.next()).unwrap_or_else(|| Shown::text(""));
        vec![
            (&heading.term[..], Shown::text(label(&rating.term, &rating.level))),
            ("rank", Shown::number(rank.map(|rank| rank.place as f64), 0)),
            ("could be", Shown::figure(rank.map(could_be))),
            ("rating", Shown::number(rating.elo, decimals)),
            (&interval, Shown::range(ends(rating.limits()), decimals)),
            ("lowest to highest", bar),
            ("games", Shown::count(rating.games)),
            ("remark", Shown::text(remark(rating))),
            ("group", Shown::text(&rating.group)),
        ]
    };
    let concerns = rows.iter().map(|rating| Concern::new(&rating.term, &rating.level));
    let caveats = concerns.map(|concern| doubts.of(&concern)).collect();
    let mut table = Table::new("", COLUMNS);
    table.rows = rows.iter().map(|rating| values(rating, rank_of(rating))).collect();
    [
        Item::Table(Block::of_cells(title, rows.iter().map(shown)), caveats),
        Item::download(format!("ratings-by-{}", heading.term), table),
    ]
}

pub fn items(overview: &Overview, doubts: &CaveatList) -> Vec<Item> {
    let ratings = &overview.ratings;
    let mut key = format!(
        "Ratings are on the Elo scale, where a lead of {} points means odds of ten to one. With {} confidence, all the true ranks of a table lie in their ranges at once.",
        grouped(ratings.basis.fit.scale.ten_to_one),
        percent(ratings.basis.confidence)
    );
    let mut items = Vec::new();
    if overview.observed.is_some() {
        key += " A rating is an average, so it can hide a weak spot that the bounds above show.";
        items.push(Item::List(findings(overview, doubts)));
    }
    items.insert(0, Item::Text(key));
    for (heading, rows) in &ratings.terms {
        items.extend(of_term(overview, heading, &ratings.rows[rows.clone()], doubts));
    }
    items
}
