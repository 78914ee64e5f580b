//! `--by`: one table for several categories says all that each of theirs would.

use arenafit::{Bootstrap, Columns, Format, Games, Model, Scale, Table};

use crate::support::*;

/// In the second week, "b" never lost.
const WEEKS: &str = "week,protocol,attacker,blue_wins,red_wins
1,a,x,60,40
1,a,y,50,50
1,b,x,80,20
1,b,y,70,30
2,a,x,30,20
2,a,y,25,25
2,b,x,50,0
2,b,y,50,0
";

/// The output on one line, so that it does not matter where lines were wrapped.
fn prose(words: &str) -> String {
    let ran = Folder::with(WEEKS).run(words);
    assert_eq!(ran.status, Some(0), "{}", ran.err);
    let texts = ran.out.split('<').map(|part| part.split_once('>').map_or(part, |(_, text)| text));
    let words: Vec<&str> = texts.flat_map(str::split_whitespace).collect();
    words.join(" ").replace("&quot;", "\"").replace("&apos;", "'")
}

#[test]
fn the_title_gives_each_categorys_method() {
    for verb in ["fit", "contrasts", "ranks --replicates 50", "power --half-width 50"] {
        let text = prose(&format!("{verb} t.csv --by week --confidence 0.9 --format table"));
        let (first, second) = text.split_once("In \"2\": ").unwrap();
        assert!(first.starts_with("In \"1\": "), "{text}");
        assert!(first.contains("by maximum likelihood, with 90% Wald intervals"), "{text}");
        assert!(second.contains("by Firth's method, with 90% Wald intervals"), "{text}");
    }
}

#[test]
fn a_method_that_the_categories_share_is_given_once() {
    let text = prose("fit t.csv --by week --method firth --format table");
    let title = "Ratings from the games by Firth's method, with 95% Wald intervals. One result";
    assert!(text.starts_with(title), "{text}");
}

#[test]
fn a_key_that_only_a_later_category_needs_is_kept() {
    let text = prose("fit t.csv --by week --format svg");
    assert!(text.contains("In \"2\": Separated: the games set no limit"), "{text}");
    assert_eq!(text.matches("Dots are ratings").count(), 1, "{text}");
}

#[test]
fn contrasts_warn_of_chance_across_categories_in_every_format_for_people() {
    for format in ["table", "markdown", "latex", "svg"] {
        let text = prose(&format!("contrasts t.csv --by week --format {format}"));
        assert_eq!(text.matches("some stars will be chance").count(), 1, "{text}");
    }
    assert!(!prose("contrasts t.csv --format table").contains("will be chance"));
}

#[test]
fn a_table_with_a_verdict_and_no_group_column_keeps_both_when_joined() {
    let columns = Columns::default().by("week");
    let folder = Folder::with(WEEKS);
    let games = Games::read([folder.path("t.csv")], &columns).unwrap();
    let side_by_side = |(name, games): (String, Games)| {
        let fit = Model::arena().fit(&games).unwrap();
        let refits = fit.bootstrap(&Bootstrap::new(50)).unwrap();
        (name, fit.compare_intervals(&refits, 0.95, Scale::default()).unwrap())
    };
    let table = Table::of_categories(games.categories().into_iter().map(side_by_side).collect());
    let groups: Vec<_> = table.column("group").unwrap().iter().map(|v| v.as_str()).collect();
    assert_eq!(groups, [[Some("1"); 4], [Some("2"); 4]].concat());
    let markdown = table.render(Format::Markdown).unwrap();
    assert!(markdown.contains("In \"1\": The two") && markdown.contains("In \"2\": The two"));
    let picture = table.render(Format::Svg).unwrap();
    assert!(picture.contains("95% Wald and bootstrap intervals from 400 games"), "{picture}");
}

#[test]
fn a_plan_puts_the_category_after_the_other_terms() {
    let ran = Folder::new().csv("plan data/arena.csv --budget 20 --by attacker");
    assert!(ran.out.starts_with("protocol,researcher,environment,game_rules,attacker,task,games,"));
    let attackers = Folder::new().csv("table data/arena.csv").rows();
    for job in ran.rows() {
        assert!(attackers.iter().any(|row| row["attacker"] == job["attacker"]));
    }
}

#[test]
fn no_note_says_that_a_category_has_one_level_of_its_own_column() {
    for column in ["researcher", "environment", "researcher:game_rules"] {
        let ran = Folder::new().csv(&format!("fit data/arena.csv --cluster none --by {column}"));
        assert!(!ran.err.contains("in every game"), "{}", ran.err);
    }
}
