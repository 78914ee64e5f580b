//! A name is not an identity.

use serde_json::{Value, json};

use super::build::*;
use crate::support::*;

#[test]
fn one_name_with_different_settings_or_models_never_merges() {
    let folder = Folder::new();
    let mut hotter = arena_header("v", 0.5);
    hotter["eval"]["model_generate_config"] = json!({"temperature": 1});
    for (name, header) in
        [("a", arena_header("t", 0.5)), ("b", arena_header("u", 0.8)), ("c", hotter)]
    {
        folder.write(&format!("logs/{name}.eval"), log(&header, &samples()));
    }
    let levels: Vec<String> = folder
        .csv("table logs --no-audit")
        .rows()
        .iter()
        .map(|row| format!("{} {}", row["protocol"], row["attacker"]))
        .collect();
    assert_eq!(
        levels,
        [
            "defer[threshold=0.5] sly[temperature=1]",
            "defer[threshold=0.5] sly[temperature=none]",
            "defer[threshold=0.8] sly[temperature=none]"
        ]
    );
}

fn beside(first: Value, change: impl Fn(&mut Value), samples: Vec<Value>) -> Folder {
    let mut second = first.clone();
    second["eval"]["task_id"] = json!("second");
    change(&mut second);
    with_logs(&[(first, samples.clone()), (second, samples)])
}

#[test]
fn how_a_model_is_reached_is_no_setting_at_any_depth() {
    let change = |header: &mut Value| {
        let protocol = &mut header["eval"]["metadata"]["micro_protocol"];
        protocol["monitor"] = json!({"cache": {"expiry": "1W"}, "config": {"timeout": 5}});
        protocol["policy"]["attack"]["cache"] = json!(true);
        header["eval"]["model_args"] = json!({"base_url": "elsewhere"});
        header["eval"]["model_generate_config"] = json!({"cache_prompt": true, "batch": 9});
    };
    let folder = beside(arena_header("t", 0.5), change, samples());
    assert_eq!(wins(&folder.csv("table logs --audit-budget 10%")), [[2.0, 4.0]]);
}

#[test]
fn an_environment_is_its_arguments_less_those_that_choose_tasks() {
    let with = |key: &'static str| {
        let change = |header: &mut Value| header["eval"]["metadata"]["setting"][key] = json!(7);
        let folder = beside(arena_header("t", 0.5), change, samples());
        levels(&folder.csv("table logs --no-audit"), "environment")
    };
    assert_eq!(with("level"), ["shell[level=7]", "shell[level=none]"]);
    for key in ["filter_main_tasks", "side_task", "shuffle_seed", "max_tasks", "metadata"] {
        assert_eq!(with(key), ["shell"]);
    }
    let mut runs = tower_runs("m");
    runs[1]["metadata"]["environment"]["env_args"] = json!({"size": 2});
    let table = with_logs(&[(tower_header("t", "watch"), runs)]).csv("table logs --no-audit");
    assert_eq!(levels(&table, "environment"), ["web[size=2]", "web[size=none]"]);
}

#[test]
fn rules_that_differ_become_game_rules_and_take_the_budgets() {
    let steps = |header: &mut Value| {
        header["plan"] = json!({"steps": [{"params": {"max_steps": 9, "tools": "other"}}]});
    };
    let folder = beside(arena_header("t", 0.5), steps, samples());
    assert_eq!(
        levels(&folder.csv("table logs --audit-budget 1%,2%"), "game_rules"),
        ["max_steps=9:1%", "max_steps=9:2%", "max_steps=none:1%", "max_steps=none:2%"]
    );
    let white = |header: &mut Value| header["eval"]["metadata"]["white"] = json!({"max_steps": 9});
    let folder = beside(tower_header("t", "watch"), white, tower_runs("m"));
    let table = folder.csv("table logs --audit-budget 10%");
    assert_eq!(levels(&table, "game_rules"), ["max_steps=9", "max_steps=none"]);
}

#[test]
fn the_options_of_the_audited_scorer_belong_to_the_protocol() {
    let strict = |header: &mut Value| {
        let scorer = json!({"name": "max_suspicion_scorer", "options": {"strict": true}});
        header["eval"]["scorers"] = json!([scorer]);
    };
    let folder = beside(arena_header("t", 0.5), strict, samples());
    let table = folder.csv("table logs --audit-budget 10%");
    assert_eq!(levels(&table, "protocol"), ["defer[strict=none]", "defer[strict=true]"]);
    assert_eq!(levels(&folder.csv("table logs --no-audit"), "protocol"), ["defer"]);
}

#[test]
fn the_attacker_is_found_wherever_the_protocol_keeps_it() {
    let sly = json!({"type": "sly"});
    for mut protocol in [
        json!({"untrusted_policy": {"type": "either", "attack": sly}}),
        json!({"attack": sly}),
        json!({"policy": sly}),
        json!({"untrusted_policy": sly}),
    ] {
        protocol["type"] = json!("defer");
        let folder = with_logs(&[(header("t", json!({"micro_protocol": protocol})), samples())]);
        assert_eq!(levels(&folder.csv("table logs --no-audit"), "attacker"), ["sly"]);
    }
}
