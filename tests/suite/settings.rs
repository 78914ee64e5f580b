//! `--config`: a file gives what the same flags would.

use crate::support::*;

const TEAM: &str = r#"
inputs = ["runs/arena.csv"]
blue = ["protocol"]
context = []
cluster = "task"
where = ["environment!=devops", "researcher!=team_basalt"]
drop_missing = true

[fit]
confidence = 0.9
recode = { protocol = { resampling = "retry" } }

[safety]
require = "90%"
output = "claim.csv"
"#;
const FLAGS: &str = "--blue protocol --context none --cluster task --where environment!=devops --where researcher!=team_basalt";

fn team(settings: &str) -> Folder {
    let folder = Folder::new();
    folder.write("team/runs/arena.csv", read("data/arena.csv"));
    folder.write("team/a.toml", settings);
    folder
}

#[test]
fn a_file_gives_the_result_of_its_flags_and_a_table_speaks_to_its_verb_alone() {
    let folder = team(TEAM);
    let fit = folder.csv(&format!(
        "fit data/arena.csv {FLAGS} --confidence 0.9 --recode protocol:resampling=retry"
    ));
    assert_eq!(folder.csv("fit --config team/a.toml").out, fit.out);
    assert_eq!(
        folder.csv("--config=team/a.toml contrasts").out,
        folder.csv(&format!("contrasts data/arena.csv {FLAGS}")).out
    );
}

#[test]
fn a_gate_in_a_file_fails_and_writes_beside_the_file() {
    let folder = team(TEAM);
    assert_eq!(folder.run("safety --config team/a.toml").status, Some(4));
    assert_eq!(
        folder.read("team/claim.csv"),
        folder.csv(&format!("safety data/arena.csv {FLAGS}")).out
    );
}

#[test]
fn the_command_line_wins() {
    let folder = team(TEAM);
    assert_eq!(folder.run("safety --config team/a.toml --require 1% -o here.json").status, Some(0));
    assert!(folder.path("here.json").exists() && !folder.path("team/claim.csv").exists());
    folder.write("t.csv", "protocol,attacker,task,outcome\np,x,1,blue\np,x,2,red\np,y,2,red\n");
    assert_eq!(
        folder.csv("table t.csv --config team/a.toml --where attacker=x").number("p", "games"),
        2.0
    );
    let folder = team("inputs = 'runs/arena.csv'\nformat = 'json'\n[power]\ngap = 50\n");
    assert_eq!(folder.run("power --config team/a.toml --half-width 20 -o p.csv").status, Some(0));
    assert!(folder.read("p.csv").starts_with("term,"));
}

#[test]
fn a_system_has_a_table_below_replay() {
    let folder = Folder::with("attacker,defender,attacker_won\nx,p,1\n");
    folder.write("a.toml", "\u{feff}[replay]\ninputs = 't.csv'\nk = 8\n[replay.arena]\nk = 20\n");
    assert_eq!(folder.csv("replay arena --config a.toml").number("x", "rating"), 1210.0);
}

#[test]
fn a_slip_anywhere_in_the_file_is_an_error_with_the_nearest_name() {
    for (settings, says) in [
        ("clustr = 'task'", "did you mean \"cluster\""),
        ("[safety]\nrequier = '90%'", "did you mean \"require\""),
        ("[safty]\nrequire = '90%'", "did you mean \"safety\""),
        ("[compare]\nrequire = '90%'", "under [compare]"),
        ("drop-missing = 'yes'", "true or false"),
        ("cluster = true", "takes a value"),
        ("red-wins = 'a'\nred_wins = 'b'", "twice"),
        ("confidence = 95", "--confidence=95"),
        ("\nrequire = 90%", "line 2"),
    ] {
        team(settings).refuses("fit data/arena.csv --config team/a.toml", 2, &["a.toml", says]);
    }
    Folder::new().refuses("fit --config none.toml", 1, &["cannot read none.toml"]);
}

#[test]
fn a_key_that_the_verb_lacks_gets_a_warning() {
    team("require = '90%'")
        .csv("fit data/arena.csv --config team/a.toml")
        .says(&["\"require\" in team/a.toml has no effect"]);
}

#[test]
fn a_filter_that_is_replaced_by_one_on_another_column_gets_a_warning() {
    let folder = team(
        "inputs = 'runs/arena.csv'\nwhere = 'environment=devops'\n[safety]\nwhere = 'protocol=resampling'\n",
    );
    let lost = "\"environment=devops\" no longer applies";
    folder.csv("safety --config team/a.toml").says(&[lost]);
    folder.csv("table --config team/a.toml --where protocol=resampling").says(&[lost]);
    assert!(
        !folder.csv("table --config team/a.toml --where environment=coding").err.contains(lost)
    );
}
