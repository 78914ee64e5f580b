//! `plan`.

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::support::*;

const PILOT: &str =
    "protocol,attacker,blue_wins,games\nA,x,12,20\nA,y,18,20\nB,x,15,20\nB,y,19,20\n";

fn total(ran: &Ran, column: &str) -> f64 {
    ran.rows().iter().map(|row| number(row, column)).sum()
}

fn with_costs(rows: &str) -> Folder {
    let folder = Folder::with(PILOT);
    folder.write("costs.csv", format!("term,level,cost\n{rows}"));
    folder
}

/// The expected values are a dense NumPy version's. Its prior is on other parameters, which moves a game.
#[test]
fn the_worked_example() {
    let folder = with_costs("protocol,A,1\nprotocol,B,4\n");
    let command = "plan t.csv --budget 500 --costs costs.csv --between A --between B";
    let ran = folder.csv(command);
    for (matchup, games) in [("A x", 113.0), ("A y", 57.0), ("B x", 53.0), ("B y", 29.0)] {
        close(ran.number(matchup, "games"), games, 1.0);
    }
    assert_eq!(total(&ran, "cost"), 498.0);
    let forecast = &folder.json(command)["forecasts"][0];
    close(forecast["se_before"].as_f64().unwrap(), 101.65, 1.1);
    close(forecast["se_after"].as_f64().unwrap(), 51.39, 0.6);
    let shown = folder.run(command).out;
    assert!(
        shown.contains("A less B") && shown.ends_with("  arenafit fit t.csv --balance\n"),
        "{shown}"
    );
    folder.csv("fit t.csv --balance");
}

#[test]
fn no_budget_is_overspent_and_a_huge_one_is_quick() {
    let folder = with_costs("protocol,A,0.1\nprotocol,B,0.7\nattacker,x,0\nattacker,y,2.2\n");
    for budget in [3.0, 47.3, 1e3, 1e10] {
        for goal in ["ratings", "best", "worst"] {
            let spent = total(
                &folder
                    .csv(&format!("plan t.csv --costs costs.csv --budget {budget} --goal {goal}")),
                "cost",
            );
            assert!(
                spent <= budget * (1.0 + 1e-9) && spent > budget * (1.0 - 1e-9) - 2.9,
                "{goal}: {spent} of {budget}"
            );
        }
    }
}

#[test]
fn each_goal_puts_games_where_its_doubt_is() {
    let mut table = "protocol,attacker,blue_wins,games\n".to_owned();
    for (protocol, wins) in [("top", [45, 30, 45]), ("rival", [44, 44, 31]), ("poor", [5, 20, 20])]
    {
        for (attacker, wins) in ["x", "y", "z"].into_iter().zip(wins) {
            writeln!(table, "{protocol},{attacker},{wins},50").unwrap();
        }
    }
    let folder = Folder::with(table);
    let games = |goal: &str, name: &str, attackers: &str| -> f64 {
        let rows = folder.csv(&format!("plan t.csv --budget 3000 --goal {goal}")).rows();
        let own = rows
            .iter()
            .filter(|row| row["protocol"] == name && attackers.contains(&row["attacker"]));
        own.map(|row| number(row, "games")).sum()
    };
    assert!(games("best", "poor", "xyz") < 100.0 && games("ratings", "poor", "xyz") > 700.0);
    assert!(games("worst", "top", "y") > 4.0 * games("worst", "top", "xz"));
    assert!(games("worst", "poor", "x") > 4.0 * games("worst", "poor", "yz"));
}

#[test]
fn new_levels_and_pairs_that_never_met_get_two_games_first() {
    let folder = Folder::with(
        "protocol,attacker,environment,blue_wins,games\nA,x,e,3,3\nA,y,e,0,2\nB,x,f,2,2\nB,x,e,2,2\n",
    );
    folder.csv("plan t.csv --budget 50").says(&["1 pair of players never met", "--candidates all"]);
    let all = folder.csv("plan t.csv --budget 4 --candidates all");
    assert_eq!([all.number("B y e", "games"), all.number("B y f", "games")], [2.0, 2.0]);
    folder.write("new.csv", "Attacker;protocol;environment\nx;C;e\ny;C;e\n");
    let new = folder.csv("plan t.csv --budget 40 --candidates new.csv --between C --between A");
    new.says(&["no games yet: protocol \"C\""]);
    assert_eq!(
        (new.rows().len(), total(&new, "games"), total(&new, "games_so_far")),
        (2, 40.0, 0.0)
    );
    let short = folder.json("plan t.csv --budget 3 --candidates new.csv --between C --between A");
    assert!(short["notes"].to_string().contains("1 candidate still below 2 games"));
    assert!(
        short["forecasts"][0]["se_before"].is_null()
            && short["forecasts"][0]["se_after"].is_number()
    );
}

#[test]
fn a_pool_has_each_pair_once_and_pays_for_both_players() {
    let folder = Folder::with("model_a,model_b,wins,losses\na,b,3,1\nb,a,1,3\nb,c,4,0\n");
    folder.write("costs.csv", "term,level,cost\nplayer,a,1\nplayer,b,2\nplayer,c,4\n");
    let ran = folder.csv("plan t.csv --budget 300 --candidates all --costs costs.csv");
    assert_eq!((ran.rows().len(), ran.number("a b", "games_so_far")), (3, 8.0));
    assert!(ran.number("a b", "predicted") > 0.6);
    assert_eq!(ran.number("a c", "cost"), 5.0 * ran.number("a c", "games"));
    folder.refuses("plan t.csv --budget 9 --goal worst", 2, &["--blue"]);
}

#[test]
fn protocols_share_the_tasks_of_their_environment() {
    let mut table = "protocol,attacker,environment,task,blue_wins,games\n".to_owned();
    for task in 0..40 {
        writeln!(table, "A,x,e{},t{task},1,1\nB,x,e{0},t{task},1,1", task % 2).unwrap();
    }
    let folder = Folder::with(table);
    let command = "plan t.csv --cluster task --budget 24 --between A --between B";
    let rows = folder.csv(command).rows();
    let tasks = |protocol: &str| -> BTreeSet<&String> {
        rows.iter().filter(|row| row["protocol"] == protocol).map(|row| &row["task"]).collect()
    };
    assert_eq!((tasks("A").len(), tasks("A")), (12, tasks("B")));
    for row in &rows {
        assert_eq!(
            row["environment"],
            format!("e{}", row["task"][1..].parse::<u32>().unwrap() % 2)
        );
    }
    assert_eq!(folder.json(command)["forecasts"], serde_json::json!([]));
}

#[test]
fn one_seed_gives_one_plan_on_any_number_of_threads() {
    let plan =
        |flags: &str| Folder::new().csv(&format!("plan data/arena.csv --budget 20 {flags}")).out;
    assert_eq!(plan("--seed 1 --threads 1"), plan("--seed 1 --threads 3"));
    assert_ne!(plan("--seed 1"), plan("--seed 2"));
    let by = Folder::new().csv("plan data/arena.csv --blue protocol --budget 900 --by game_rules");
    assert_eq!(total(&by, "games"), 900.0);
}

#[test]
fn under_a_budget_it_says_where_honest_runs_would_help_more() {
    let mut table = "protocol,attacker,mode,suspicion,side_task_success\n".to_owned();
    for (protocol, honest) in [("few", 100), ("many", 20_000)] {
        for run in 0..honest {
            writeln!(table, "{protocol},,honest,{},0", f64::from(run) / f64::from(honest)).unwrap();
        }
        for run in 0..50 {
            writeln!(table, "{protocol},x,attack,{},1", 0.8 + f64::from(run) / 250.0).unwrap();
        }
    }
    let folder = Folder::with(table);
    let ran = folder.csv("plan t.csv --budget 100 --audit-budget 10%");
    ran.says(&["more honest runs would help more than attacks for \"few\""]);
    assert!(!ran.err.contains("\"many\""), "{}", ran.err);
    folder.refuses("plan t.csv --budget 100 --audit-budget 5%,10%", 2, &["one audit budget"]);
}

#[test]
fn bad_costs_levels_and_budgets_get_a_clear_error() {
    for (rows, says) in [
        ("protocol,A,-1\nprotocol,B,1\n", &["line 2", "zero or more"][..]),
        ("protocol,A,\nprotocol,B,1\n", &["line 2", "is missing"]),
        ("protocol,A,1\n", &["missing for protocol \"B\""]),
        ("protocol,A,1\nprotocol,B,1\nprotocol,b,1\n", &["line 4", "did you mean \"B\""]),
        ("protocl,A,1\n", &["did you mean \"protocol\""]),
        ("protocol,A,1\nprotocol,B,1\nprotocol,A,2\n", &["second cost"]),
        ("protocol,A,0\nprotocol,B,1\n", &["costs 0"]),
        ("protocol,A,11\nprotocol,B,12\n", &["cheapest game costs 11"]),
    ] {
        with_costs(rows).refuses("plan t.csv --budget 10 --costs costs.csv", 1, says);
    }
    let folder = Folder::with(PILOT);
    folder.refuses("plan t.csv --budget -5", 2, &["positive"]);
    folder.refuses("plan t.csv --budget 1e300", 1, &["limit"]);
    folder.refuses("plan t.csv --budget 9 --between A", 2, &["twice"]);
    folder.refuses("plan t.csv --budget 9 --between A --between x", 1, &["not levels of one term"]);
    folder.refuses("plan t.csv --budget 9 --between A --between b", 1, &["did you mean \"B\""]);
}
