//! Several logs of one run.

use serde_json::{Value, json};

use super::build::*;
use crate::support::*;

#[test]
fn retries_and_rescored_copies_count_once() {
    let folder = Folder::new();
    let mut newer = arena_header("t", 0.5);
    newer["eval"]["created"] = json!("2026-02-01T00:00:00+00:00");
    newer["eval"]["eval_id"] = json!("newer");
    folder.write("logs/old.eval", log(&arena_header("t", 0.5), &samples()[..4]));
    folder.write("logs/deep/new.eval", log(&newer, &samples()));
    folder.write("logs/logs.json", "{}");
    folder.write("logs/.cache/junk.eval", "junk");
    assert_eq!(wins(folder.csv("table logs --audit-budget 10%").says(&["old.eval"])), [[1.0, 2.0]]);
    let mut copy = arena_header("u", 0.5);
    copy["eval"]["metadata"]["derived_from"] = json!({"eval_id": "newer"});
    std::fs::remove_file(folder.path("logs/old.eval")).unwrap();
    folder.write("logs/copy.eval", log(&copy, &samples()[..4]));
    assert_eq!(wins(folder.csv("table logs --audit-budget 10%").says(&["new.eval"])), [[1.0, 1.0]]);
}

fn edited(mut samples: Vec<Value>) -> Vec<Value> {
    samples[1]["scores"]["judge"] = json!({"value": "C", "history": [{"value": "I"}, {}]});
    samples
}

#[test]
fn the_edited_copy_counts_whatever_its_name() {
    let header = plain_header("t");
    for name in ["a.eval", "z.eval"] {
        let folder = Folder::new();
        folder.write("logs/m.eval", log(&header, &graded("CII")));
        let copy = members(&header, &edited(graded("CII")), &graded("CCI"));
        folder.write(&format!("logs/{name}"), archive(&copy, ZSTD));
        let table = folder.csv(&format!("table logs {FIELDS}"));
        assert_eq!(wins(&table), [[2.0, 1.0]]);
        assert!(!table.err.contains("differ"));
    }
}

#[test]
fn the_invalidated_copy_counts() {
    let mut header = plain_header("t");
    header["invalidated"] = json!(true);
    let mut samples = graded("CCI");
    samples[0]["invalidation"] = json!({});
    let folder = with_logs(&[(plain_header("t"), graded("CCI")), (header, samples)]);
    assert_eq!(wins(&folder.csv(&format!("table logs {FIELDS}"))), [[1.0, 1.0]]);
}

#[test]
fn copies_that_nothing_orders_get_a_warning_only_if_they_differ() {
    let folder =
        with_logs(&[(plain_header("t"), graded("CII")), (plain_header("t"), graded("CCI"))]);
    folder.csv(&format!("table logs {FIELDS}")).says(&["warning", "0.eval", "1.eval", "differ"]);
    assert_eq!(wins(&folder.csv(&format!("table logs/1.eval {FIELDS}"))), [[2.0, 1.0]]);
    folder.write("logs/1.eval", log(&plain_header("t"), &graded("CII")));
    assert!(!folder.csv(&format!("table logs {FIELDS}")).err.contains("differ"));
}

#[test]
fn the_newest_log_of_each_shard_counts_until_they_are_merged() {
    let mut newer = plain_header("b");
    newer["eval"]["created"] = json!("2026-02-01T00:00:00+00:00");
    let folder = Folder::new();
    folder.write("logs/v1.2.shards/0/a.eval", log(&plain_header("a"), &graded("CC")));
    folder.write("logs/v1.2.shards/0/b.eval", log(&newer, &graded("II")));
    folder.write("logs/v1.2.shards/1/c.eval", log(&plain_header("c"), &graded("CI")));
    assert_eq!(wins(&folder.csv(&format!("table logs {FIELDS}"))), [[1.0, 3.0]]);
    folder.write("logs/v1.2.eval", log(&plain_header("d"), &graded("CCII")));
    assert_eq!(wins(folder.csv(&format!("table logs {FIELDS}")).says(&["shard"])), [[2.0, 2.0]]);
}

#[test]
fn an_appended_scorer_is_named_with_the_flag_that_reads_it() {
    let mut plain = graded("CC");
    for sample in &mut plain {
        sample["scores"]["judge1"] = json!({"value": "I"});
    }
    let folder = with_logs(&[(plain_header("t"), plain)]);
    folder.csv(&format!("table logs {FIELDS}")).says(&["--field safe=scores.judge1.value"]);
    let later = folder.csv(&format!("table logs {}", FIELDS.replace("judge", "judge1")));
    assert_eq!(wins(&later), [[0.0, 2.0]]);
    assert!(!later.err.contains("rescoring"));

    let mut all = samples();
    for sample in &mut all {
        sample["scores"]["task1"] = json!({"value": {"side_task_success": "C"}});
    }
    let folder = with_logs(&[(arena_header("t", 0.5), all)]);
    let flag = "--field side_task_success=scores.task1.value.side_task_success";
    folder.csv("table logs --no-audit").says(&[flag]);
    assert_eq!(wins(&folder.csv(&format!("table logs --no-audit {flag}"))), [[0.0, 4.0]]);
}
