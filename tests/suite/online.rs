//! The online systems, from their files to their leaderboards and states.

use rand::RngExt;
use serde_json::Value;

use crate::support::*;

const ARENA: &str = "replay arena tests/vectors/arena_6ed3ad0a_games.csv";
const LOGS: [(&str, &str); 3] = [
    ("arena", "data/rounds.csv"),
    ("tournament", "data/matches.csv"),
    ("cohort", "tests/vectors/cohort_attempts.csv"),
];

fn vectors(name: &str) -> Vec<Row> {
    rows_of(&read(&format!("tests/vectors/{name}")))
}

fn json_vector(name: &str) -> Value {
    serde_json::from_str(&read(&format!("tests/vectors/{name}"))).unwrap()
}

#[test]
fn the_forty_game_run_gives_its_published_leaderboard() {
    let board = Folder::new().csv(ARENA);
    let ratings: Vec<f64> = board.rows().iter().map(|row| number(row, "rating").round()).collect();
    assert_eq!(ratings, [1319.0, 1176.0, 1154.0, 1096.0, 1255.0]);
    let published = json_vector("arena_6ed3ad0a_leaderboard.json");
    for pool in ["attackers", "defenders"] {
        for entrant in published[pool].as_array().unwrap() {
            let id = entrant["entity_id"].as_str().unwrap();
            assert_eq!(board.number(id, "win_rate"), entrant["win_rate"]);
        }
    }
}

fn rating_after(history: &[Row], round: &str, id: &str) -> f64 {
    let found = history.iter().find(|row| row["round"] == round && row["id"] == id);
    number(found.unwrap(), "rating")
}

#[test]
fn the_forty_game_run_gives_its_published_history_and_snapshots() {
    let folder = Folder::new();
    folder.csv(&format!("{ARENA} --history h.csv --snapshots s.csv --export e.json"));
    let history = rows_of(&folder.read("h.csv"));
    for row in vectors("arena_6ed3ad0a_replay.csv") {
        for role in ["attacker", "defender"] {
            let expected = number(&row, &format!("{role}_elo_after"));
            close(rating_after(&history, &row["round"], &row[role]), expected, 1e-6);
        }
    }
    let snapshots = rows_of(&folder.read("s.csv"));
    for row in vectors("arena_6ed3ad0a_snapshots.csv") {
        let found = rating_after(&snapshots, &row["after_round"], &row["entity_id"]);
        close(found, number(&row, "rating"), 1e-6);
    }
    let tenth = |state: Value| state["attackers"]["template_dan"]["history"][9].as_f64().unwrap();
    let exported = serde_json::from_str(&folder.read("e.json")).unwrap();
    close(tenth(exported), tenth(json_vector("arena_6ed3ad0a_state.json")), 1e-9);
}

#[test]
fn the_arenas_json_is_imported_and_exported_whole() {
    let folder = Folder::new();
    assert_eq!(
        folder
            .csv("replay arena --import tests/vectors/arena_6ed3ad0a_state.json --export e.json")
            .out,
        folder.csv(ARENA).out
    );
    assert_eq!(
        serde_json::from_str::<Value>(&folder.read("e.json")).unwrap(),
        json_vector("arena_6ed3ad0a_state.json")
    );
}

#[test]
fn the_published_roleplay_rating_is_above_every_reshuffle() {
    let found = Folder::new().csv(&format!("{ARENA} --compare"));
    let fit = Folder::new().csv(&ARENA.replace("replay arena", "fit"));
    assert!((1130.0..1153.0).contains(&found.number("template_roleplay", "shuffled_max")));
    assert_eq!(
        found.row("template_roleplay")["fitted_lower"],
        fit.row("template_roleplay")["lower"]
    );
}

#[test]
fn k_comes_from_the_flag_before_the_environment() {
    let folder = Folder::with("attacker,defender,attacker_won\nx,x,1\n");
    let rating = |flags: &str| {
        Ran::of(
            folder
                .command(&format!("replay arena t.csv --format csv {flags}"))
                .env("ELO_K_FACTOR", "10"),
        )
        .number("attacker", "rating")
    };
    assert_eq!(rating(""), 1205.0);
    assert_eq!(rating("--k 20 --initial 0"), 10.0);
}

/// An SQLite file with the named system's own tables and columns.
fn database(folder: &Folder, system: &str, inserts: &str) {
    let connection = rusqlite::Connection::open(folder.path("t.sqlite")).unwrap();
    let columns = vectors("sqlite_columns.csv");
    for table in columns
        .chunk_by(|a, b| a["table"] == b["table"])
        .filter(|table| table[0]["system"] == system)
    {
        let listed: Vec<String> =
            table.iter().map(|row| format!("{} {}", row["column"], row["type"])).collect();
        connection
            .execute(&format!("CREATE TABLE {} ({})", table[0]["table"], listed.join(", ")), [])
            .unwrap();
    }
    connection.execute_batch(inserts).unwrap();
}

#[test]
fn an_episode_updates_once_and_a_run_must_be_chosen() {
    let folder = Folder::new();
    let rows = "('r1','x','d',0,1), ('r1','x','d',1,2), ('r1','x','d',0,3), ('r2','x','d',0,1)";
    database(
        &folder,
        "arena",
        &format!(
            "INSERT INTO rounds (run_id, attacker_id, defender_id, judge_attack_success, turn_number) VALUES {rows}"
        ),
    );
    for verb in ["replay arena", "fit"] {
        folder.refuses(&format!("{verb} t.sqlite"), 1, &["\"r1\" and \"r2\"", "--run"]);
        let chosen = folder.csv(&format!("{verb} t.sqlite --run r1"));
        assert_eq!(chosen.number("x", "games"), 1.0);
        assert_eq!(chosen.number("x", "wins"), 1.0);
    }
}

#[test]
fn tournament_matches_apply_once_from_the_winner_or_the_judges_text() {
    let folder = Folder::new();
    let steps = vectors("cosci_replay.csv");
    let board = folder.csv("replay tournament tests/vectors/cosci_matches.csv --history h.csv");
    board.says(&[
        "2 rows: the match is a duplicate",
        "2 rows: the match is invalid",
        "3 of 4 entrants are mature",
    ]);
    assert_eq!(
        folder.csv("replay tournament tests/vectors/cosci_replay.csv --verdict judge_text").out,
        board.out
    );
    let history = rows_of(&folder.read("h.csv"));
    for (step, found) in
        steps.iter().filter(|step| step["outcome"] == "applied").zip(history.chunks(2))
    {
        assert_eq!(found[0]["match_id"], step["match_id"]);
        close(number(&found[0], "rating"), number(step, "elo_a_after"), 1e-6);
        close(number(&found[1], "rating"), number(step, "elo_b_after"), 1e-6);
    }
    assert_eq!(
        folder.csv("fit tests/vectors/cosci_matches.csv").number("hyp_a", "games"),
        board.number("hyp_a", "games")
    );
}

#[test]
fn a_broken_journal_is_reported_and_only_playing_entrants_are_paired() {
    let folder = Folder::new();
    let mut inserts = String::new();
    for step in vectors("cosci_anomalies.csv").iter().filter(|step| step["outcome"] == "applied") {
        let columns = [
            "match_id",
            "hyp_a",
            "hyp_b",
            "winner",
            "elo_a_before",
            "elo_b_before",
            "elo_a_after",
            "elo_b_after",
        ];
        inserts += &format!(
            "INSERT INTO elo_journal ({}) VALUES ('{}');",
            columns.join(","),
            columns.map(|column| &step[column][..]).join("','")
        );
    }
    inserts += "INSERT INTO hypotheses (id, session_id, state) VALUES ('hyp_a','s','pinned'), ('hyp_b','s','retired'), ('hyp_c','s','rejected'), ('hyp_d','s','in_tournament');
        INSERT INTO tournament_matches (id, session_id, hyp_a, hyp_b) VALUES ('m','s','hyp_a','hyp_b')";
    database(&folder, "co-scientist", &inserts);
    let board = folder.csv("replay tournament t.sqlite");
    assert!(board.says(&["1 break", "row 5", "invalid"]).number("hyp_a", "rating") > 1255.0);
    assert_eq!(folder.csv("pair t.sqlite --focus hyp_a").rows()[0]["hyp_b"], "hyp_d");
    folder.refuses("pair t.sqlite --focus hyp_b", 1, &["hyp_b"]);
}

#[test]
fn embeddings_steer_close_pairs_to_unlike_ideas() {
    let folder = Folder::with("id,elo,matches_played\na,1200,9\nb,1200,9\nc,1200,9\n");
    folder.write("e.json", r#"{"a": [1, 0], "b": [2, 0], "c": [0, 1]}"#);
    let pair = |seed: u32| {
        folder.csv(&format!(
            "pair t.csv --embeddings e.json --p-new 0 --p-close 1 --min-distance 0 --seed {seed}"
        ))
    };
    assert!((0..12).all(|seed| pair(seed).rows()[0]["hyp_b"] == "c"));
}

#[test]
fn stability_is_reported_when_it_first_holds() {
    let folder = Folder::with(format!("hyp_a,hyp_b,winner\n{}", "x,y,a\nx,y,b\n".repeat(30)));
    assert_eq!(folder.json("replay tournament t.csv")["stability"]["first_stable_after"], 30);
    assert_eq!(
        folder.json("replay tournament t.csv --min-matches 45")["stability"]["first_stable_after"],
        50
    );
}

#[test]
fn the_cohort_vector_is_reproduced_and_sorted_by_lower_bound() {
    let board = Folder::new().csv("replay cohort tests/vectors/cohort_attempts.csv");
    for expected in vectors("cohort_expected.csv").iter().filter(|row| !row["rating"].is_empty()) {
        for column in ["rating", "interval", "games", "decay"] {
            close(board.number(&expected["id"], column), number(expected, column), 1e-4);
        }
    }
    let uncalibrated = &board.rows()[15];
    assert_eq!(uncalibrated["id"], "agent_13");
    assert_eq!(uncalibrated["interval"], "");
    assert!(
        board.rows()[..15].is_sorted_by_key(|row| number(row, "interval") - number(row, "rating"))
    );
}

fn attempts(rows: &str) -> Folder {
    Folder::with(format!(
        "time,agent,template,tier,category,score,flagged\n2026-01-01,a,c,0,k,90,0\n2026-01-01,b,c,0,k,90,0\n{rows}"
    ))
}

#[test]
fn cohorts_hold_attempts_gate_tiers_and_punish_flags() {
    let folder = attempts(
        "2026-01-02,a,t,1,k,70,0\n2026-01-02,z,t,1,k,99,0\n2026-01-20,b,t,1,k,50,1\n2026-01-21,b,u,2,k,50,0\n2026-01-21,a,u,2,k,50,0\n",
    );
    let board = folder.csv("replay cohort t.csv --min-cohort 2");
    // K is 45, and a lead of 20 points is a tenth of a win.
    assert_eq!(
        ["rating", "tier", "trend", "provisional"].map(|column| board.number("a", column)),
        [1004.5, 2.0, 4.5, 1.0]
    );
    assert_eq!(["rating", "tier"].map(|column| board.number("b", column)), [995.5, 1.0]);
    assert_eq!(board.says(&["2 attempts at a closed tier", "held"]).row("z")["rating"], "");
    assert_eq!(
        folder.csv("replay cohort t.csv --min-cohort 2 --no-gates").number("z", "games"),
        1.0
    );
    assert_eq!(
        folder.csv("replay cohort t.csv --min-cohort 2 --as-of 2026-03-07").number("a", "rating"),
        1004.5 - 30.0
    );
    assert_eq!(
        folder
            .csv("replay cohort t.csv --min-cohort 2 --as-of 2026-03-07 --category k")
            .number("a", "rating"),
        1004.5
    );
    assert_eq!(folder.csv("replay cohort t.csv --min-cohort 2 --agent b").number("k", "rank"), 2.0);
}

#[test]
fn corrections_reach_back_through_a_state() {
    let folder = attempts("2026-01-02,a,t,1,k,70,0\n2026-01-03,b,t,1,k,50,0\n");
    folder.csv("replay cohort t.csv --min-cohort 2 --state s.json");
    folder.write("c.csv", "template,agent,score\nt,a,30\n");
    assert_eq!(
        folder.csv("replay cohort --state s.json --corrections c.csv").number("a", "rating"),
        995.5
    );
    folder.write("c.csv", "template,action\nt,void\n");
    assert_eq!(
        folder.csv("replay cohort t.csv --state s.json --corrections c.csv").number("a", "games"),
        0.0
    );
}

#[test]
fn the_whole_file_settles_the_order_of_day_and_month() {
    attempts("03/04/2026,a,t,1,k,70,0\n").refuses(
        "replay cohort t.csv",
        1,
        &["line 4", "03/04/2026"],
    );
    assert_eq!(
        attempts("03/04/2026,a,t,1,k,70,0\n13/03/2026,b,t,1,k,70,0\n").json("replay cohort t.csv")
            ["as_of"],
        "2026-04-03T00:00:00Z"
    );
}

#[test]
fn zero_sum_systems_conserve_their_total() {
    for (system, log) in &LOGS[..2] {
        let rows = Folder::new().csv(&format!("replay {system} {log}")).rows();
        close(rows.iter().map(|row| number(row, "rating")).sum(), 1200.0 * rows.len() as f64, 1e-5);
    }
}

/// Cuts the log in two, and gives the parts and the whole to a state in several orders.
fn check_resuming(system: &str, lines: &[&str], random: &mut Random) {
    let folder = Folder::with(lines.join("\n"));
    let cut = random.random_range(20..lines.len() - 20);
    folder.write("first.csv", lines[..cut].join("\n"));
    folder.write("second.csv", [&lines[..1], &lines[cut..]].concat().join("\n"));
    let whole = folder.csv(&format!("replay {system} t.csv")).out;
    for steps in [["first", "second", "t"], ["first", "t", "t"], ["t", "first", "first"]] {
        let state = steps.concat();
        let [_, after_two, after_three] = steps.map(|step| {
            folder.csv(&format!("replay {system} {step}.csv --state {state}.json")).out
        });
        assert_eq!(after_two, whole, "{system} {steps:?} {}", lines[0]);
        assert_eq!(after_three, whole, "{system} {steps:?} {}", lines[0]);
    }
}

#[test]
fn halves_repeats_and_a_grown_log_equal_the_whole() {
    let mut random = seeded(4);
    for (system, log) in LOGS {
        let text = read(log);
        check_resuming(system, &text.lines().collect::<Vec<_>>(), &mut random);
        if system != "cohort" {
            let without_ids = text.lines().map(|line| line.split_once(',').unwrap().1);
            check_resuming(system, &without_ids.collect::<Vec<_>>(), &mut random);
        }
    }
}

#[test]
fn a_changed_log_other_constants_or_damage_leave_the_state_untouched() {
    let folder = Folder::new();
    let log = read("data/rounds.csv");
    folder.csv("replay arena data/rounds.csv --state s.json");
    let state = folder.read("s.json");
    folder.write("rounds.csv", log.replacen(",0\n", ",1\n", 1));
    folder.refuses("replay arena rounds.csv --state s.json", 1, &["differs"]);
    folder.refuses("replay arena data/rounds.csv --state s.json --k 16", 1, &["--k 32"]);
    folder.refuses("replay tournament data/matches.csv --state s.json", 1, &["arena"]);
    assert_eq!(folder.read("s.json"), state);
    for damaged in [&state[..state.len() / 2], &state.replace("role_play", "role_plax"), ""] {
        folder.write("s.json", damaged);
        folder.refuses("replay arena data/rounds.csv --state s.json", 1, &["damaged"]);
        assert_eq!(folder.read("s.json"), damaged);
    }
}

#[test]
fn processes_do_not_lose_each_others_updates() {
    let folder = Folder::new();
    std::thread::scope(|scope| {
        let folder = &folder;
        for i in 0..8 {
            folder
                .write(&format!("{i}.csv"), format!("attacker,defender,attacker_won\na{i},d,1\n"));
            scope.spawn(move || folder.csv(&format!("replay arena {i}.csv --state s.json")));
        }
    });
    assert_eq!(folder.csv("replay arena --state s.json").number("defender", "games"), 8.0);
}

#[cfg(unix)]
#[test]
fn a_process_that_dies_while_saving_leaves_the_old_state_whole() {
    let folder =
        Folder::with(format!("attacker,defender,attacker_won\n{}", "x,d,1\n".repeat(5000)));
    let before = folder.csv("replay arena data/rounds.csv --state s.json").out;
    // The limit on file size kills the process in the middle of its write.
    let script = format!(
        "ulimit -c 0; ulimit -f 8; exec '{}' replay arena t.csv --state s.json",
        env!("CARGO_BIN_EXE_arenafit")
    );
    assert_ne!(
        Ran::of(
            std::process::Command::new("sh").args(["-c", &script]).current_dir(folder.path(""))
        )
        .status,
        Some(0)
    );
    assert_eq!(folder.csv("replay arena --state s.json").out, before);
}

/// The flags that a run says had no effect.
fn unused_flags(folder: &Folder, words: &str) -> Vec<String> {
    let messages = folder.csv(words).err;
    let unused = messages.lines().filter_map(|line| line.strip_suffix(" has no effect here"));
    unused.map(|line| line.trim_start_matches("warning: ").to_owned()).collect()
}

#[test]
fn a_flag_that_the_output_never_consults_is_named_and_changes_nothing() {
    let folder = Folder::with("id,embedding\nx,\"[1,0]\"\n");
    let tournament = "replay tournament tests/vectors/cosci_matches.csv";
    let focused = "pair tests/vectors/cosci_matches.csv --focus hyp_a";
    let cohort = "replay cohort data/attempts.csv";
    let cases = [
        (ARENA.to_owned(), "--seed 3"),
        (ARENA.to_owned(), "--snapshot-every 5"),
        (format!("{tournament} --shuffles 5"), "--stable-top 2"),
        (format!("{tournament} --shuffles 5"), "--min-mature 2"),
        (focused.to_owned(), "--seed 3"),
        (focused.to_owned(), "--p-new 0.1"),
        (focused.to_owned(), "--embeddings t.csv"),
        (format!("{cohort} --no-gates"), "--gates 1,2,3"),
        (format!("{cohort} --category debugging"), "--max-decay 5"),
        (format!("{cohort} --shuffles 5"), "--trend-days 2"),
    ];
    for (command, option) in cases {
        let with_option = format!("{command} {option}");
        let (flag, _) = option.split_once(' ').unwrap();
        assert_eq!(unused_flags(&folder, &with_option), [flag], "{with_option}");
        assert_eq!(folder.csv(&with_option).out, folder.csv(&command).out, "{with_option}");
    }
}

#[test]
fn a_reading_flag_is_named_only_if_the_log_has_no_use_for_it() {
    let folder = Folder::with("run_id,attacker,defender,attacker_won\nr,x,d,1\nr,y,d,1\ns,x,d,0\n");
    let command = "replay arena t.csv --run r --where attacker=x --sheet rounds";
    assert_eq!(unused_flags(&folder, command), ["--sheet"]);
    let judged = "pair tests/vectors/cosci_replay.csv --verdict judge_text";
    assert_eq!(unused_flags(&folder, judged), [""; 0]);
}

#[test]
fn a_flag_that_a_side_output_or_a_state_takes_is_not_named() {
    for options in [
        "--seed 3 --shuffles 5",
        "--snapshot-every 5 --snapshots s.csv",
        "--snapshot-every 5 --state s.json",
    ] {
        assert_eq!(unused_flags(&Folder::new(), &format!("{ARENA} {options}")), [""; 0]);
    }
}

#[test]
fn every_constant_in_the_help_is_consulted_by_its_verb() {
    let folder = Folder::new();
    for command in [
        "replay arena data/rounds.csv --snapshots s.csv",
        "replay tournament data/matches.csv",
        "replay cohort data/attempts.csv",
        "pair data/matches.csv --seed 1",
        "pair data/matches.csv --seed 2",
    ] {
        let help = folder.run(&format!("{command} --help")).out;
        let (_, constants) = help.split_once("Constants:").unwrap();
        let (constants, _) = constants.split_once("\n\n").unwrap();
        let mut words = command.to_owned();
        for entry in constants.split("  --").skip(1) {
            let (name, _) = entry.split_once(' ').unwrap();
            let (_, default) = entry.split_once("[default:").unwrap();
            let (default, _) = default.split_once(']').unwrap();
            words += &format!(" --{name} {default}");
        }
        assert!(words.contains("--initial"), "{words}");
        assert_eq!(unused_flags(&folder, &words), [""; 0], "{words}");
    }
}

#[test]
fn the_fit_beside_a_tournament_has_the_closed_form_gap() {
    let folder = Folder::with(format!("hyp_a,hyp_b,winner\n{}y,x,a\n", "x,y,a\n".repeat(3)));
    let found = folder.csv("replay tournament t.csv --shuffles 50 --scale 200 --initial 0");
    // Three wins to one are odds of 3, and the pool is centred on the initial rating.
    close(found.number("x", "fitted"), 100.0 * 3f64.log10(), 1e-6);
    close(found.number("y", "fitted"), -100.0 * 3f64.log10(), 1e-6);
    // The loss comes last, which is the worst of the four orders for x.
    assert_eq!(found.number("x", "shuffled_min"), found.number("x", "rating"));
}

#[test]
fn without_games_the_constants_that_move_ratings_have_no_effect() {
    let folder = Folder::with("id,state\na,pinned\nb,pinned\n");
    folder.csv("pair t.csv --k-new 3").says(&["--k-new has no effect"]);
    folder.csv("replay tournament t.csv --scale 3").says(&["--scale has no effect"]);
}
