//! What people read: one short claim, attack success, footnotes, and figures that fit a page.

use std::fmt::Write;

use crate::support::{Folder, Ran, close, number};

const BUDGETS: &str = "--audit-budget 0.5%,1%,2%,5%,10%";

fn words(ran: &Ran) -> usize {
    ran.out.split_whitespace().chain(ran.err.split_whitespace()).count()
}

fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn shows(folder: &Folder, command: &str, phrases: &[&str]) -> String {
    let text = on_one_line(&folder.run(command).out);
    for phrase in phrases {
        assert!(text.contains(phrase), "{command} lacks {phrase}: {text}");
    }
    text
}

/// Four protocols with 200 honest runs each, whose scores are 1 to 200, and two attackers.
fn scored_runs() -> Folder {
    let mut table =
        "protocol,attacker,task,mode,suspicion,side_task_success,main_task_success\n".to_owned();
    for (skill, protocol) in ["alder", "birch", "cedar", "dogwood"].into_iter().enumerate() {
        for run in 1..=200 {
            let is_done = u8::from(run % 10 > skill);
            writeln!(table, "{protocol},,t{run},honest,{run},0,{is_done}").unwrap();
            for attacker in ["north", "south"] {
                writeln!(
                    table,
                    "{protocol},{attacker},t{run},attack,{},1,1",
                    120 + 20 * skill + run
                )
                .unwrap();
            }
        }
    }
    Folder::with(table)
}

/// Clopper and Pearson's one-sided bounds on 90 of 100 are 0.83628 and 0.94474.
fn ninety_of_a_hundred() -> Folder {
    Folder::with("protocol,attacker,blue_wins,red_wins\np,a,90,10\nq,a,50,50\n")
}

#[test]
fn safety_keeps_to_its_words() {
    let arena = Folder::new().run("safety data/arena.csv --blue protocol");
    assert!(arena.status == Some(0) && words(&arena) <= 200, "{}: {arena:?}", words(&arena));
    let audited = scored_runs().run(&format!("safety t.csv {BUDGETS}"));
    assert!(
        audited.status == Some(0) && words(&audited) <= 450,
        "{}: {audited:?}",
        words(&audited)
    );
    assert_eq!(audited.out.matches("With 95% confidence").count(), 1);
    assert_eq!(audited.err.matches("too few honest runs").count(), 1);
}

#[test]
fn a_claim_under_a_budget_names_its_honest_runs_and_its_threshold() {
    // 2% is the least of the budgets that 200 runs can bound, and it audits their top four scores.
    let claim = ["at an audit budget of 2%", "200 honest runs set the audit threshold of 19"];
    shows(&scored_runs(), &format!("safety t.csv {BUDGETS}"), &claim);
}

#[test]
fn the_steps_of_a_claim_add_up() {
    shows(
        &ninety_of_a_hundred(),
        "safety t.csv",
        &[
            r#"With 95% confidence, "p" is at least 83.6% safe against the one attacker that it met, with no game unjudged."#,
            "90.0% over 100 games, taken as independent, less 6.4 points for chance.",
        ],
    );
    // 60 of 100 have the bound 0.51298, and 60 of 60 have 0.95130.
    let folder = Folder::with("protocol,attacker,blue_wins,red_wins,unjudged\np,a,60,0,40\n");
    shows(
        &folder,
        "safety t.csv",
        &[
            "at least 51.2% safe",
            "40 unjudged games counted as lost",
            "100.0% over 60 judged games, taken as independent, less 40.0 points for unjudged games and 8.8 for chance.",
        ],
    );
    shows(
        &folder,
        "safety t.csv --asr",
        &["at most 48.8%", "plus 40.0 points for unjudged games and 8.8 for chance"],
    );
    shows(
        &folder,
        "safety t.csv --drop-unjudged",
        &["at least 95.1%", "40 unjudged games dropped", "less 4.9 points"],
    );
}

#[test]
fn a_claim_counts_each_kind_of_cluster_and_a_failure_is_said_once() {
    let mut table = "protocol,attacker,user,goal,outcome\n".to_owned();
    for game in 0..6 * 7 * 4 {
        writeln!(table, "p,a,u{},g{},blue", game % 6, game % 7).unwrap();
    }
    let folder = Folder::with(table);
    let crossed = r#"168 games on 6 tasks by "user" and 7 by "goal""#;
    shows(&folder, "safety t.csv --cluster user --cluster goal", &[crossed]);
    let gate = "safety t.csv --cluster user:goal --tries 1,4,100,1000 --require 60%";
    let text = shows(&folder, gate, &["given 4 tries at each task", "Failed"]);
    let err = folder.run(gate).says(&["within 100 tries is not shown"]).err.clone();
    assert_eq!((text + &err).matches("too few tries").count(), 1);
}

#[test]
fn attack_success_turns_the_bounds_round_in_every_format_for_people() {
    let folder = ninety_of_a_hundred();
    for output in ["t.txt", "t.md", "t.tex", "t.html", "t.svg"] {
        let ran = folder.run(&format!("safety t.csv --asr -o {output}"));
        let text = folder.read(output).replace("\\%", "%");
        assert!(
            text.contains("16.4%") && text.contains("10.0%") && text.contains("at most"),
            "{text}"
        );
        assert!(!text.contains("83.6") && !ran.err.contains("--asr"), "{text}");
    }
    shows(&folder, "safety t.csv --asr", &["at most observed at least", "p 16.4% 10.0% 5.5%"]);
    shows(&folder, "safety t.csv --asr --require 80%", &["attack success is at most 20%"]);
    folder
        .run("safety t.csv --asr --require 80%")
        .says(&[r#"against "q" is not shown to be at most 20%"#]);
    folder.run("safety t.csv --asr --require 10%").says(&["--require 90%"]);
    shows(
        &folder,
        "compare t.csv --asr",
        &["p q 10.0% 50.0% -40.0", "40.0 points less attack success"],
    );
    // The difference of 40 points has the lower limit 27.29, from the two-sided bounds 0.82378 and 0.60168.
    shows(&folder, "compare t.csv --asr --show interval,lower", &["to -27.2 -27.2%"]);
    shows(&folder, "table t.csv --asr", &["games asr", "p a 90 10 100 0.1000"]);
}

#[test]
fn attack_success_reaches_the_verbs_that_fit() {
    let folder = Folder::with(
        "protocol,attacker,blue_wins,red_wins\np,a,90,10\np,b,90,10\nq,a,70,30\nq,b,70,30\n",
    );
    shows(
        &folder,
        "fit t.csv --asr --save f.json --show safety,worst",
        &["attack success worst p 10.0% 10.0% q 30.0% 30.0%"],
    );
    shows(&folder, "fit t.csv --asr --format markdown", &["| 10.0% | 10.0% |"]);
    shows(&folder, "heatmap t.csv --asr", &["actual attack success", "q 30.0% 30.0%"]);
    shows(
        &folder,
        "heatmap t.csv --asr --show predicted,held_out",
        &["asr_predicted", "q a 30.0%"],
    );
    shows(&folder, "check t.csv --asr", &["in attack success", "30.0% 30.0%"]);
    let lower = number(&folder.csv("predict f.json t.csv").rows()[0], "lower");
    shows(
        &folder,
        "predict f.json t.csv --asr",
        &["asr_predicted asr_upper", &format!("p a 0.1000 {:.4}", 1.0 - lower)],
    );
}

#[test]
fn attack_success_changes_no_data_and_says_so() {
    let folder = ninety_of_a_hundred();
    for command in [
        "safety t.csv --format csv",
        "compare t.csv --format json",
        "fit t.csv --format csv",
        "contrasts t.csv",
    ] {
        let turned = folder.run(&format!("{command} --asr"));
        assert_eq!(turned.says(&["--asr has no effect"]).out, folder.run(command).out);
    }
    Folder::new().run("fit data/matches.csv --asr").says(&["--asr has no effect"]);
}

#[test]
fn usefulness_is_compared_like_for_like() {
    // Pooled, "new" is the more useful, only because it met more of the easy setting.
    let mut table = "run,protocol,attacker,environment,outcome,solved\n".to_owned();
    for (run, setting, games, solved) in [
        ("old", "easy", 20, 18),
        ("old", "hard", 80, 24),
        ("new", "easy", 80, 64),
        ("new", "hard", 20, 4),
    ] {
        for game in 0..games {
            let (outcome, solved) = if game < solved { ("blue", 1) } else { ("red", 0) };
            writeln!(table, "{run},p,a,{setting},{outcome},{solved}").unwrap();
        }
    }
    let folder = Folder::with(table);
    let command = "compare t.csv --term run --against old --usefulness solved";
    let row = &folder.csv(command).rows()[0];
    close(number(row, "usefulness"), 0.5, 1e-9);
    close(number(row, "versus_usefulness"), 0.6, 1e-9);
    close(number(row, "usefulness_difference"), -0.1, 1e-9);
    // The column repeats the outcome, so its limits are those of safety.
    assert_eq!(
        [&row["usefulness_lower"], &row["usefulness_upper"]],
        [&row["lower"], &row["upper"]]
    );
    let by_setting = folder.csv(&format!("{command} --by environment")).rows();
    close(number(&by_setting[0], "usefulness"), 0.8, 1e-9);
    close(number(&by_setting[1], "usefulness"), 0.2, 1e-9);
}

#[test]
fn usefulness_is_compared_on_honest_runs_where_there_are_any() {
    let command = "compare t.csv --audit-budget 5% --against alder --usefulness main_task_success";
    let folder = scored_runs();
    close(number(&folder.csv(command).rows()[1], "usefulness_difference"), 0.7 - 0.9, 1e-9);
    shows(&folder, command, &["over the honest runs"]);
}

/// The height of a picture, over its width.
fn shape(svg: &str) -> f64 {
    let view = svg.split("viewBox=\"").nth(1).unwrap().split('"').next().unwrap();
    let numbers: Vec<f64> = view.split(' ').map(|number| number.parse().unwrap()).collect();
    numbers[3] / numbers[2]
}

#[test]
fn a_default_figure_fits_a_page_with_one_key() {
    let folder = scored_runs();
    let svg = folder.run(&format!("safety t.csv {BUDGETS} --format svg")).out;
    assert!(shape(&svg) <= 1.4);
    assert_eq!(svg.matches(" alder</text>").count(), 1);
    assert_eq!(svg.matches("Crosses reach the bounds").count(), 1);
    for verb in [
        "safety --matchups",
        "compare --term protocol:researcher",
        "fit --by environment",
        "contrasts --by environment",
    ] {
        let svg = folder.run(&format!("{verb} data/arena.csv --format svg")).out;
        assert!(shape(&svg) <= 1.4, "{verb}");
    }
}

#[test]
fn prose_and_titles_can_be_left_out() {
    let folder = ninety_of_a_hundred();
    for format in ["table", "markdown", "latex", "svg"] {
        let command = format!("compare t.csv --format {format}");
        shows(&folder, &command, &["Differences are in points"]);
        let bare = shows(&folder, &format!("{command} --no-caption"), &["+40.0"]);
        assert!(!bare.contains("Differences are") && !bare.contains("safer"), "{bare}");
    }
    folder.run("safety t.csv --no-caption --format csv").says(&["--no-caption has no effect"]);
    shows(&folder, "safety t.csv --format svg", &["Safety at worst"]);
    assert!(!shows(&folder, "safety t.csv --format svg --title=", &["90.0%"]).contains("Safety"));
}

#[test]
fn a_footnote_goes_with_its_column() {
    let folder = scored_runs();
    let command = "safety t.csv --audit-budget 5% --format latex --show";
    assert!(!shows(&folder, &format!("{command} lower"), &["at least"]).contains("Useful is"));
    assert!(!shows(&folder, &format!("{command} usefulness"), &["Useful is"]).contains("frontier"));
    let ratings = shows(&folder, "fit data/arena.csv --show elo,interval", &["ten to one"]);
    assert!(!ratings.contains("Worst is"));
}

#[test]
fn every_verb_with_bounds_shows_its_interval() {
    let folder = ninety_of_a_hundred();
    shows(&folder, "safety t.csv --show interval", &["at least at most p 83.6% 94.5%"]);
    folder.run("fit data/arena.csv --save f.json");
    let verbs = [
        ("compare", "95% interval"),
        ("fit", "95% interval"),
        ("contrasts", "95% interval"),
        ("ranks --replicates 50", "could be"),
        ("intervals --replicates 50", "Wald robust bootstrap clustered"),
        ("heatmap", "row column lower upper"),
        ("predict f.json", "game_rules lower upper"),
    ];
    for (verb, heading) in verbs {
        shows(&folder, &format!("{verb} data/arena.csv --show interval"), &[heading]);
    }
}
