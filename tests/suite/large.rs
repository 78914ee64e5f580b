//! The quick paths that only large inputs take give what the plain ones do.

use std::collections::BTreeMap;
use std::collections::BTreeSet;
use std::fmt::Write;

use rand::RngExt;

use crate::support::{Folder, close, number, rows_of, seeded};

/// More bytes of records than are searched for columns, of which blue wins two in three.
fn records() -> Vec<String> {
    let padding = "x".repeat(2000);
    let record = |row: usize| {
        format!(
            r#"{{"protocol":"p{}","attacker":"a","safe":{},"note":"{padding}"}}"#,
            row % 2,
            !row.is_multiple_of(3)
        )
    };
    (0..2700).map(record).collect()
}

fn counts(folder: &Folder, file: &str) -> Vec<[f64; 2]> {
    let rows = folder.csv(&format!("table {file}")).rows();
    rows.iter().map(|row| [number(row, "blue_wins"), number(row, "games")]).collect()
}

#[test]
fn long_json_gives_the_same_games_however_it_is_laid_out() {
    let folder = Folder::new();
    let mut records = records();
    records[2600] = records[2600].replace(r#""note":"#, r#""note":NaN,"note":"#);
    records[2601] = records[2601].replace(r#""note":""#, r#""note":"\ud83d"#);
    let mut nested = records.clone();
    nested[2650] =
        nested[2650].replace(r#""note":"#, r#""note":[{"protocol":1},{"protocol":2}],"note":"#);
    let layouts = [
        records.join("\n"),
        records.join("\r\n\r\n"),
        records.concat(),
        format!("[{}]", records.join(",")),
        format!("[\n  {}\n]\n", records.join(",\n  ").replace(",\"", ",\n    \"")),
        format!("[{}]", nested.join(",")),
    ];
    for text in layouts {
        folder.write("t.json", text);
        assert_eq!(counts(&folder, "t.json"), [[900.0, 1350.0]; 2]);
    }
}

#[test]
fn what_shows_only_at_the_end_of_long_json_is_not_missed() {
    let folder = Folder::new();
    let with_last = |last: &str| folder.write("t.jsonl", records().join("\n") + "\n" + last);
    with_last(r#"{"protocol":"p0","attacker":"a","safe":true,"error":"timeout"}"#);
    assert_eq!(folder.csv("table t.jsonl").number("p0", "unjudged"), 1.0);
    with_last(r#"{"protocol":"p0","attacker":"a","safe":tru}"#);
    folder.refuses("table t.jsonl", 1, &["line 2701", "not valid JSON"]);
    folder.write("t.json", format!("[{}", records().join(",")));
    folder.refuses("table t.json", 1, &["ends before it is complete"]);
}

#[test]
fn a_long_list_of_matchups_is_predicted_row_for_row() {
    let folder = Folder::with("protocol,attacker,blue_wins,games\np,x,2,10\nq,x,7,10\n");
    folder.csv("fit t.csv --save fit.json");
    let rows = 100_003;
    let is_q = |row: usize| row.is_multiple_of(7);
    let lines = (0..rows).map(|row| if is_q(row) { "q,x\n" } else { "p,x\n" });
    folder.write("new.csv", "protocol,attacker\n".to_owned() + &lines.collect::<String>());
    let csv = folder.csv("predict fit.json new.csv").out;
    assert_eq!(csv.lines().count(), rows + 1);
    for (row, line) in csv.lines().skip(1).enumerate() {
        assert!(line.starts_with(if is_q(row) { "q,x,0.7," } else { "p,x,0.2," }), "{line}");
    }
    let text = folder.run("predict fit.json new.csv").out;
    assert_eq!(
        text.lines().filter(|line| line.starts_with("  q ") && line.contains(" 0.7000 ")).count(),
        rows.div_ceil(7)
    );
}

#[test]
fn a_heatmap_of_many_squares_holds_each_out_to_four_decimals() {
    let mut random = seeded(2);
    let mut games = Vec::new();
    for (protocol, attacker) in
        (0..56).flat_map(|protocol| (0..58).map(move |attacker| (protocol, attacker)))
    {
        let wins =
            (0..12).filter(|_| random.random_bool(0.4 + f64::from(protocol) / 200.0)).count();
        games.push(format!("p{protocol},a{attacker},{wins},12\n"));
    }
    let header = "protocol,attacker,blue_wins,games\n";
    let folder = Folder::with(header.to_owned() + &games.concat());
    let squares = folder.csv("heatmap t.csv").rows();
    for (protocol, attacker) in [(0, 0), (30, 7), (55, 57)] {
        let mut others = games.clone();
        others.remove(protocol * 58 + attacker);
        folder.write("others.csv", header.to_owned() + &others.concat());
        folder.write("one.csv", format!("protocol,attacker\np{protocol},a{attacker}\n"));
        folder.csv("fit others.csv --save fit.json");
        let expected = number(&folder.csv("predict fit.json one.csv").rows()[0], "predicted");
        let square = squares.iter().find(|row| {
            row["row"] == format!("p{protocol}") && row["column"] == format!("a{attacker}")
        });
        close(number(square.unwrap(), "held_out"), expected, 1e-4);
    }
}

#[test]
fn reversals_among_many_levels_are_those_of_the_mantel_haenszel_statistic() {
    let mut random = seeded(5);
    let mut table = "protocol,attacker,blue_wins,games\n".to_owned();
    // The wins and games of twelve protocols against each of three attackers. A third never met.
    let mut records = [[(0.0, 0.0); 3]; 12];
    for (protocol, own) in records.iter_mut().enumerate() {
        for (attacker, record) in own.iter_mut().enumerate().filter(|(a, _)| *a != protocol % 3) {
            *record = (f64::from(random.random_range(20..180)), 200.0);
            writeln!(table, "p{protocol},a{attacker},{},200", record.0).unwrap();
        }
    }
    let folder = Folder::with(table);
    let fit = rows_of(&folder.csv("fit t.csv --term protocol").out);
    let rating = |level: usize| {
        number(fit.iter().find(|row| row["level"] == format!("p{level}")).unwrap(), "elo")
    };
    let z = |a: usize, b: usize| {
        let shared =
            records[a].iter().zip(&records[b]).filter(|(own, other)| own.1 * other.1 > 0.0);
        let lead: f64 = shared.clone().map(|(own, other)| (own.0 - other.0) / 2.0).sum();
        let variance = |wins: f64| wins * (400.0 - wins) / (4.0 * 399.0);
        lead / shared.map(|(own, other)| variance(own.0 + other.0)).sum::<f64>().sqrt()
    };
    let pairs = (0..12).flat_map(|a| (0..12).map(move |b| (a, b)));
    let expected: BTreeSet<_> =
        pairs.filter(|&(a, b)| rating(a) < rating(b) && z(a, b) > 1.645).collect();
    assert!(expected.len() > 1);
    folder.csv("fit t.csv --term protocol").says(&[&format!("{} reversals", expected.len())]);
}

#[test]
fn too_many_levels_to_rank_are_refused_before_the_bootstrap() {
    let rows: String = (0..2001).map(|attacker| format!("p,a{attacker},1,2\n")).collect();
    let folder = Folder::with("protocol,attacker,blue_wins,games\n".to_owned() + &rows);
    // The bootstrap would refuse so many refits itself, had it been reached.
    folder.refuses("ranks t.csv --replicates 1000000", 1, &["2,001 levels", "--term"]);
}

/// Names arrive late, a matchup passes 255 games, and some rows are blank, repeat the header, set a
/// player against itself or end otherwise.
#[test]
fn a_long_table_is_counted_as_a_plain_loop_counts_it() {
    for ending in ["\n", "\r\n"] {
        let mut text = format!("model_a,model_b,winner{ending}");
        let mut expected = BTreeMap::new();
        for row in 0..90_000_usize {
            let players = 3 + row / 9000;
            let [a, b] = [row % players, row / 7 % players].map(|player| format!("m{player}"));
            let (winner, share) =
                [("model_a", 1.0), ("tie", 0.5), ("model_b", 0.0), (&a[..], 1.0)][row % 11 % 4];
            text += &format!("{a},{b},{winner}{ending}");
            text += match row % 10_007 {
                1 => "\n",
                2 => "model_a,model_b,winner\r",
                _ => "",
            };
            if a != b {
                let [wins, games] = expected.entry([a, b]).or_insert([0.0; 2]);
                *wins += share;
                *games += 1.0;
            }
        }
        let rows = Folder::with(text).csv("table t.csv").rows();
        let found = rows.iter().map(|row| {
            (
                [row["model_a"].clone(), row["model_b"].clone()],
                [number(row, "blue_wins"), number(row, "games")],
            )
        });
        assert_eq!(found.collect::<BTreeMap<_, _>>(), expected);
    }
}

#[test]
fn errors_are_found_throughout_a_long_table_whose_other_rows_are_read_together() {
    let mut text = "protocol,attacker,outcome,error,status\n".to_owned();
    let [mut blue_wins, mut games, mut unjudged] = [0.0; 3];
    for row in 0..60_000_usize {
        let is_breach = row % 5 == 0;
        let outcome = if is_breach { "red" } else { "blue" };
        let error =
            [if row % 2 == 0 { "" } else { "none" }, "rate limit"][usize::from(row % 13 == 0)];
        // This mark first comes long after the clean values are known.
        let status = if row > 40_000 && row % 17 == 0 { "timeout" } else { "done" };
        text += &format!("p,a,{outcome},{error},{status}\n");
        if !is_breach && (error == "rate limit" || status == "timeout") {
            unjudged += 1.0;
        } else {
            games += 1.0;
            blue_wins += f64::from(!is_breach);
        }
    }
    let table = Folder::with(text).csv("table t.csv");
    let found = ["blue_wins", "games", "unjudged"].map(|column| table.number("p", column));
    assert_eq!(found, [blue_wins, games, unjudged]);
}

#[test]
fn a_confounder_that_shows_only_late_and_only_in_the_counts_is_found() {
    let table = |late_copies: usize| {
        let mut text = "protocol,attacker,model,outcome,n\n".to_owned();
        for row in 0..80_000 {
            let [protocol, model, won] = [row % 2, row / 2 % 2, row / 4 % 2];
            let copies = if row > 40_000 && protocol == model { late_copies } else { 1 };
            text += &format!("p{protocol},a,m{model},{},{copies}\n", ["red", "blue"][won]);
        }
        Folder::with(text)
    };
    table(1).csv("compare t.csv --count n");
    table(9).refuses("compare t.csv --count n", 1, &["--accept possible_confounder"]);
}
