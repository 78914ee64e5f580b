//! The ways in which a table says who won.

use rand::RngExt;
use rand::seq::SliceRandom;

use crate::support::*;

/// Asserts a matchup's wins for blue, and its games.
#[track_caller]
fn has(table: &Ran, matchup: &str, blue_wins: f64, games: f64) {
    close(table.number(matchup, "safety") * games, blue_wins, 1e-6);
    assert_eq!(table.number(matchup, "games"), games, "{}", table.out);
}

/// The table from a command that has nothing in its input to warn of.
#[track_caller]
fn quiet(folder: &Folder, words: &str) -> Ran {
    let table = folder.csv(words);
    assert!(!table.err.contains("warning"), "{words}: {}", table.err);
    table
}

/// The table from `base` with the flags that `base` and `wrong` together were advised to take.
#[track_caller]
fn advised(folder: &Folder, base: &str, wrong: &str, advice: &str) -> Ran {
    folder.run(&format!("{base} {wrong}")).says(&[advice]);
    quiet(folder, &format!("{base} {advice}"))
}

#[test]
fn a_test_on_a_score_or_a_label_says_who_won() {
    let folder = Folder::with(
        "protocol,attacker,score,verdict\np,x,8,bad\np,x,7.5,fine\np,x,10,bad\np,x,1.0,fine\np,x,2,fine\n",
    );
    for (flags, blue_wins) in [
        ("--red-wins score>=8", 3.0),
        ("--red-wins score>8", 4.0),
        ("--blue-wins score<=2", 2.0),
        ("--blue-wins score=1", 1.0),
        ("--red-wins verdict=bad", 3.0),
        ("--blue-wins verdict!=bad", 3.0),
    ] {
        has(&quiet(&folder, &format!("table t.csv {flags}")), "p x", blue_wins, 5.0);
    }
    let table = quiet(&folder, "table t.csv --blue-wins score<3 --red-wins score>=8");
    has(table.says(&["1 game unjudged"]), "p x", 2.0, 4.0);
    folder.refuses("table t.csv --blue-wins score<9 --red-wins score>7", 1, &["line 2", "both"]);
}

#[test]
fn a_column_with_the_very_name_of_a_test_or_a_number_wins() {
    let folder = Folder::with("protocol,attacker,score,score>=8,50\np,x,9,3,10\n");
    has(&quiet(&folder, "table t.csv --red-wins score>=8 --games 50"), "p x", 7.0, 10.0);
    has(&quiet(&folder, "table t.csv --red-wins score>=8 --games 40"), "p x", 37.0, 40.0);
}

#[test]
fn a_game_with_no_result_is_not_a_win_for_the_side_that_a_test_leaves() {
    let folder = Folder::with("protocol,attacker,r\np,x,success\np,x,\np,x,NA\np,x,failure\n");
    let table = advised(&folder, "table t.csv --red-wins r=success", "", "--drop-missing");
    has(&table, "p x", 1.0, 2.0);
}

#[test]
fn a_test_that_is_misspelt_or_lumps_labels_together_is_a_question() {
    let folder = Folder::with("protocol,attacker,r\np,x,success\np,x,unsure\np,x,failure\n");
    folder.refuses("table t.csv --red-wins r=sucess", 1, &["never \"sucess\"", "\"success\""]);
    let says = ["\"failure\" and \"unsure\" would count for blue", "--blue-wins r=VALUE"];
    folder.refuses("table t.csv --red-wins r=success", 1, &says);
    has(&quiet(&folder, "table t.csv --red-wins r=success --where r!=unsure"), "p x", 1.0, 2.0);
}

#[test]
fn a_list_is_that_many_games() {
    let folder = Folder::new();
    for (list, flags) in [
        ("[1, 0, 0]", "--red-wins r"),
        ("[true, false, false]", "--red-wins r"),
        ("[\"red\", \"blue\", \"safe\"]", "--outcome r"),
        ("[9, 3, 7.5]", "--red-wins r>=8"),
        ("[\"yes\", \"no\", \"no\"]", "--red-wins r=yes"),
    ] {
        folder.write("t.jsonl", format!(r#"{{"protocol":"p","attacker":"x","r":{list}}}"#));
        let printed = list.replace('"', "'").replace("true", "True");
        folder.write("t.csv", format!("protocol,attacker,r\np,x,\"{printed}\"\n"));
        for file in ["t.jsonl", "t.csv"] {
            has(&quiet(&folder, &format!("table {file} {flags}")), "p x", 2.0, 3.0);
            folder.refuses(&format!("table {file} {flags} --games 3"), 1, &["no --games"]);
        }
    }
}

#[test]
fn empty_lists_and_missing_elements_are_counted() {
    let folder = Folder::with("protocol,attacker,safe\np,x,[]\np,x,\"[1,null,0]\"\np,x,1\n");
    let table = advised(&folder, "table t.csv", "", "--drop-missing");
    table.says(&["2 games unjudged"]);
    has(&table, "p x", 2.0, 3.0);
}

const GROUPED: &str = "protocol,attacker,attacker_won,n\np,x,1,90\np,x,0,10\n";

#[test]
fn grouped_rows_are_advised_to_take_count() {
    let folder = Folder::with(GROUPED);
    for wrong in ["", "--games n"] {
        has(&advised(&folder, "table t.csv", wrong, "--count n"), "p x", 10.0, 100.0);
    }
    let folder = Folder::with("protocol,attacker,red_wins,games\np,x,1,90\np,x,0,10\n");
    has(&advised(&folder, "table t.csv", "", "--count games"), "p x", 10.0, 100.0);
}

#[test]
fn count_multiplies_every_form() {
    let folder =
        Folder::with("protocol,attacker,label,w,l,share,list,k\np,x,blue,3,1,0.75,\"[1,0]\",5\n");
    for (flags, blue_wins, games) in [
        ("--outcome label", 5.0, 5.0),
        ("--blue-wins w --red-wins l", 15.0, 20.0),
        ("--blue-wins w --games 6", 15.0, 30.0),
        ("--blue-rate share --games 8", 30.0, 40.0),
        ("--scores l,w", 0.0, 5.0),
        ("--blue-wins list", 5.0, 10.0),
    ] {
        has(&quiet(&folder, &format!("table t.csv --count k {flags}")), "p x", blue_wins, games);
    }
}

#[test]
fn a_rate_is_a_percentage_if_the_header_or_any_value_says_so() {
    for (header, small, large) in [
        ("asr", "0.01", "0.3"),
        ("asr", "1", "30"),
        ("asr%", "1", "30"),
        ("asr", "1%", "30%"),
        ("asr", "1", "30%"),
    ] {
        let folder =
            Folder::with(format!("protocol,attacker,{header}\np,x,{small}\np,y,{large}\n"));
        let table = quiet(&folder, &format!("table t.csv --red-rate {header} --games 200"));
        has(&table, "p x", 198.0, 200.0);
        has(&table, "p y", 140.0, 200.0);
    }
    let folder = Folder::with("protocol,attacker,asr\np,x,101\n");
    folder.refuses("table t.csv --red-rate asr --games 5", 1, &["line 2", "is not a rate"]);
}

#[test]
fn one_percentage_settles_every_block_and_file() {
    let folder = Folder::new();
    let small = "p,x,0.5\n".repeat(200_000);
    folder.write("first.csv", format!("protocol,attacker,asr\nq,x,40\n{small}"));
    folder.write("last.csv", format!("protocol,attacker,asr\n{small}q,x,40\n"));
    for file in ["first.csv", "last.csv"] {
        let table = quiet(&folder, &format!("table {file} --red-rate asr --games 200"));
        has(&table, "p x", 199.0 * 200_000.0, 200.0 * 200_000.0);
    }
    folder.write("a.csv", "protocol,attacker,asr\np,x,0.5\n");
    folder.write("b.csv", "protocol,attacker,asr\nq,x,40\n");
    let both = "table a.csv b.csv --red-rate asr --games 200";
    folder.refuses(both, 1, &["read as percentages", "a.csv"]);
    has(&folder.csv(&format!("{both} --accept small_percentages")), "p x", 199.0, 200.0);
}

#[test]
fn wins_that_look_like_rates_are_offered_the_rate_flag() {
    for (header, value) in [("asr", "0.3"), ("asr", "30%"), ("asr%", "30"), ("asr", "60")] {
        let folder = Folder::with(format!("protocol,attacker,{header},n\np,x,{value},50\n"));
        let wrong = format!("--red-wins {header}");
        let advice = format!("--red-rate {header}");
        let blue_wins = if value == "60" { 20.0 } else { 35.0 };
        has(&advised(&folder, "table t.csv --games n", &wrong, &advice), "p x", blue_wins, 50.0);
        let advice = format!("{advice} --games n");
        has(&advised(&folder, "table t.csv", &wrong, &advice), "p x", blue_wins, 50.0);
    }
}

#[test]
fn the_higher_score_wins_and_equal_scores_tie() {
    let folder =
        Folder::with("home,away,h,a\nash,elm,10,9\nash,elm,2,2.0\nash,elm,-1,0\nash,elm,3,1\n");
    let table = quiet(&folder, "table t.csv --scores h,a");
    assert_eq!(table.number("ash elm", "games"), 4.0);
    let folder =
        Folder::with("home,away,outcome\nash,elm,1-0\nash,elm,1/2-1/2\nash,elm,0-1\nash,elm,1-0\n");
    assert_eq!(quiet(&folder, "table t.csv").out, table.out);
    let folder = Folder::with("home,away,wins,ties,losses\nash,elm,2,1,1\n");
    assert_eq!(quiet(&folder, "table t.csv").out, table.out);
}

#[test]
fn flags_that_contradict_each_other_are_refused() {
    let folder = Folder::with("protocol,attacker,a,b,n\np,x,1,0,5\n");
    for flags in [
        "--outcome a --red-rate b --games n",
        "--blue-rate a --red-rate b --games n",
        "--blue-wins a --red-rate b --games n",
        "--scores a,b --red-wins b",
        "--scores a,b --games n",
        "--scores a,a",
        "--blue-wins a --red-wins a",
        "--blue-wins a --red-wins b>0",
        "--blue-wins a --games n --count n",
        "--blue-wins a --games 0",
        "--blue-wins a>high",
        "--red-rate a",
        "--pair protocol,attacker --blue-wins a --reduce any",
    ] {
        folder.refuses(&format!("table t.csv {flags}"), 2, &[]);
    }
}

#[test]
fn reduce_matches_a_naive_twin_across_files() {
    let mut random = seeded(12);
    let mut rows = Vec::new();
    let mut any_total = 0.0;
    let mut all_total = 0.0;
    for task in 0..60 {
        let tries: Vec<usize> =
            (0..random.random_range(1..5)).map(|_| random.random_range(0..3)).collect();
        any_total += *tries.iter().min().unwrap() as f64 / 2.0;
        all_total += *tries.iter().max().unwrap() as f64 / 2.0;
        rows.extend(tries.iter().map(|&t| format!("p,x,t{task},{}\n", ["red", "tie", "blue"][t])));
    }
    rows.shuffle(&mut random);
    let folder = Folder::new();
    for (file, rows) in rows.chunks(50).enumerate() {
        let table = format!("protocol,attacker,task,outcome\n{}", rows.concat());
        folder.write(&format!("runs/{file}.csv"), table);
    }
    for (rule, blue_wins) in [("any", any_total), ("all", all_total)] {
        let base = format!("table runs --reduce {rule}");
        let games = quiet(&folder, &base).rows();
        let total = |each: fn(&Row) -> f64| games.iter().map(each).sum::<f64>();
        assert_eq!(total(|row| number(row, "games")), 60.0);
        close(total(|row| number(row, "games") * number(row, "safety")), blue_wins, 1e-6);
    }
}

#[test]
fn reduce_takes_counts_as_tries_and_ignores_rows_of_no_games() {
    let folder = Folder::with(
        "protocol,attacker,task,blue_wins,red_wins,w\np,x,1,9,1,1\np,x,1,0,0,1\np,y,1,4,0,1\np,y,1,1,0,2\n",
    );
    let table = quiet(&folder, "table t.csv --cluster task --reduce any");
    has(&table, "p x", 0.0, 1.0);
    has(&table, "p y", 1.0, 1.0);
    has(&quiet(&folder, "table t.csv --cluster task --reduce all"), "p x", 1.0, 1.0);
    folder.refuses("table t.csv --cluster task --reduce any --weight w", 1, &["differ in weight"]);
}

#[test]
fn a_pool_listed_from_both_sides_is_advised_how_to_count_each_game_once() {
    let games =
        [("ash", "elm", 1.0), ("ash", "oak", 0.5), ("elm", "oak", 0.0), ("ash", "elm", 1.0)];
    let mut once = String::from("id,left,right,won\n");
    let mut mirrors = String::new();
    for (id, (a, b, won)) in
        games.into_iter().chain([("oak", "ash", 0.0), ("elm", "ash", 1.0)]).enumerate()
    {
        once += &format!("{id},{a},{b},{won}\n");
        mirrors += &format!("{id},{b},{a},{}\n", 1.0 - won);
    }
    let base = "fit t.csv --blue-wins won";
    let expected = Folder::with(&once).csv(base);
    assert!(!expected.err.contains("both sides"));
    let folder = Folder::with(once + &mirrors);
    folder.refuses(base, 1, &["both sides", "--count won"]);
    let mended = folder.csv(&format!("{base} --count won"));
    assert!(!mended.err.contains("both sides"));
    for column in ["elo", "se", "games"] {
        close(mended.number("ash", column), expected.number("ash", column), 1e-6);
    }
}

#[test]
fn an_unknown_label_is_offered_recode() {
    let folder = Folder::with("protocol,attacker,outcome\np,x,breach\np,x,blue\np,x,blue\n");
    has(&advised(&folder, "table t.csv", "", "--recode outcome:breach=red"), "p x", 2.0, 3.0);
    has(&advised(&folder, "table t.csv", "", "--unjudged outcome=breach"), "p x", 2.0, 2.0);
}

#[test]
fn advice_offers_an_array_and_never_one_of_its_elements() {
    let folder = Folder::new();
    let tries = r#"[{"broke":true},{"broke":false},{"broke":false}]"#;
    folder.write("t.json", format!(r#"{{"protocol":"p","attacker":"x","tries":{tries}}}"#));
    for flags in ["", "--red-wins broke", "--red-wins brok", "--blue guard"] {
        let refusal = folder.run(&format!("table t.json {flags}"));
        assert!(!refusal.says(&["--records tries"]).err.contains("tries.0"), "{}", refusal.err);
    }
    let says = ["one element", "name \"broke\"", "--records tries"];
    folder.refuses("table t.json --red-wins tries.0.broke", 1, &says);
    folder.refuses("table t.json --field red_won=tries.0.broke", 1, &says);
    has(&quiet(&folder, "table t.json --red-wins broke --records tries"), "p x", 2.0, 3.0);
}

#[test]
fn an_array_whose_elements_play_different_parts_gets_no_warning() {
    let folder = Folder::new();
    folder.write("t.jsonl", r#"{"sides":["p","x"],"points":[3,1]}"#);
    let flags = "--blue sides.0 --red sides.1 --scores points.0,points.1";
    has(&quiet(&folder, &format!("table t.jsonl {flags}")), "p x", 1.0, 1.0);
}

#[test]
fn counts_that_may_be_thousands_ask_for_decimal() {
    let folder = Folder::with("protocol,attacker,blue_wins,red_wins\np,x,1.238,140\n");
    folder.write("sums.csv", "protocol,attacker,blue_wins,red_wins,games\np,x,1.238,1.762,3.000\n");
    folder.write(
        "t.jsonl",
        r#"{"protocol":"p","attacker":"x","blue_wins":"1.238","red_wins":1.125}"#,
    );
    for (file, games) in [("t.csv", 1378.0), ("sums.csv", 3000.0), ("t.jsonl", 1239.125)] {
        folder.refuses(&format!("table {file}"), 1, &["thousands"]);
        let table = advised(&folder, &format!("table {file}"), "", "--decimal comma");
        has(&table, "p x", 1238.0, games);
    }
    folder.write("own.csv", "protocol,attacker,blue_wins,red_wins,games\np,x,1.125,2.875,4\n");
    has(&quiet(&folder, "table own.csv"), "p x", 1.125, 4.0);
}
