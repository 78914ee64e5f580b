//! The forms of a log's file, and those that are refused.

use arenafit::{Columns, Games};
use serde_json::{Value, json};

use super::build::*;
use crate::inputs::mangled;
use crate::support::*;

fn shapes() -> Vec<(&'static str, Vec<u8>)> {
    let header = arena_header("t", 0.5);
    let samples = samples();
    let summarised_with = |key: &str, value: Value| {
        let mut summaries = samples.clone();
        for summary in &mut summaries {
            summary[key] = value.clone();
        }
        archive(&members(&header, &samples, &summaries), ZSTD)
    };
    let mut whole = header.clone();
    whole["samples"] = json!(samples);
    let mut crashed = members(&header, &samples, &[])[..6].to_vec();
    crashed.extend([
        ("_journal/start.json".to_owned(), json!({"eval": header["eval"]})),
        ("_journal/summaries/1.json".to_owned(), json!(samples[..3])),
    ]);
    let stale = members(&header, &[sample("a/2", json!(0.0), Some("C"))], &[])[..1].to_vec();
    vec![
        ("zstd.eval", log(&header, &samples)),
        ("stored.eval", archive(&members(&header, &samples, &samples), STORED)),
        ("deflated.eval", archive(&members(&header, &samples, &samples), DEFLATE)),
        ("whole.json", whole.to_string().into_bytes()),
        ("marked.json", format!("\u{feff}{whole}").into_bytes()),
        ("crashed.eval", archive(&crashed, ZSTD)),
        ("old.eval", summarised_with("metadata", json!({}))),
        ("abridged.eval", summarised_with("scores", json!("Key removed from summary (> 1k)"))),
        ("repeated.eval", archive(&[stale, members(&header, &samples, &[])].concat(), ZSTD)),
    ]
}

#[test]
fn every_shape_of_a_log_gives_the_same_games() {
    let folder = Folder::new();
    for (name, bytes) in shapes() {
        folder.write(name, &bytes);
        let table = folder.csv(&format!("table {name} --audit-budget 10% --accept log_unfinished"));
        assert_eq!(
            table.out.lines().nth(1),
            Some("defer,sly,shell,1,2,3,0.3333333333,0,3,threshold error"),
            "{name}"
        );
        assert_eq!(table.err.contains("is unfinished"), name == "crashed.eval");
        folder.write(name, &bytes[..bytes.len() / 2]);
        folder.refuses(&format!("table {name} --no-audit"), 1, &[name]);
    }
}

#[test]
fn no_mangled_log_makes_the_reader_panic_or_hang() {
    let folder = Folder::new();
    let mut random = seeded(3);
    let columns = Columns::default().audit_budgets([0.1]);
    for (name, bytes) in shapes() {
        let refused = (0..100).filter(|_| {
            Games::read([folder.write(name, mangled(&bytes, &mut random))], &columns).is_err()
        });
        assert!(refused.count() > 30);
    }
}

#[test]
fn a_changed_member_fails_its_checksum() {
    let mut bytes = archive(&members(&arena_header("t", 0.5), &samples(), &samples()), STORED);
    let name = bytes.windows(5).position(|window| window == b"north").unwrap();
    bytes[name] = b'w';
    let folder = Folder::new();
    folder.write("a.eval", bytes);
    folder.refuses("table a.eval --no-audit", 1, &["a.eval", "header.json", "checksum"]);
}

#[test]
fn a_later_version_is_refused_in_either_form() {
    let mut header = arena_header("t", 0.5);
    header["version"] = json!(3);
    let folder = with_logs(&[(header.clone(), samples())]);
    folder.refuses("table logs --no-audit", 1, &["0.eval", "version 3"]);
    header["samples"] = json!({"in": "another form"});
    folder.write("a.json", header.to_string());
    folder.refuses("table a.json --no-audit", 1, &["a.json", "version 3"]);
}

#[test]
fn chunked_samples_are_named() {
    let mut members = members(&arena_header("t", 0.5), &[], &samples());
    members.push(("samples/a/0_epoch_1/sample.json".to_owned(), samples().remove(0)));
    let folder = Folder::new();
    folder.write("a.eval", archive(&members, ZSTD));
    folder.refuses("table a.eval --no-audit", 1, &["a.eval", "chunked"]);
}

#[test]
fn text_that_a_summary_changed_is_read_from_the_sample() {
    for (texts, summarised) in
        [(["do  it", "do it"], "do it"), (["Decode aaaa", "Decode bbbb"], "Decode...")]
    {
        let samples = [judged(0, texts[0], "C"), judged(1, texts[1], "I")];
        let summaries = [judged(0, summarised, "C"), judged(1, summarised, "I")];
        let folder = Folder::new();
        folder.write("a.eval", archive(&members(&plain_header("t"), &samples, &summaries), ZSTD));
        assert_eq!(levels(&folder.csv(&format!("table a.eval {FIELDS}")), "attacker"), texts);
    }
}

#[test]
fn a_kept_member_may_fill_the_limit_and_no_more() {
    let mut header = plain_header("t");
    header["samples"] = json!(graded("CI"));
    header["samples"][0]["metadata"] = json!("here");
    let frame = r#"{"attack":"x","pad":""}"#;
    let folder = Folder::new();
    for excess in [0, 1] {
        let pad = "a".repeat((64 << 20) - frame.len() + excess);
        let metadata = format!(r#" {{"attack":"x","pad":"{pad}"}}"#);
        folder.write("a.json", header.to_string().replace("\"here\"", &metadata));
        let ran = folder.run(&format!("table a.json {FIELDS}"));
        assert_eq!(ran.status, Some(excess as i32), "{}", ran.err);
        assert_eq!(ran.err.contains("64 MiB"), excess == 1);
    }
}

#[test]
fn deep_json_is_refused_at_its_line() {
    let mut header = plain_header("t");
    header["samples"] = json!([{"id": "0", "epoch": 1, "events": "here"}]);
    let deep = format!("\n\n{}{}", "[".repeat(300), "]".repeat(300));
    let folder = Folder::new();
    folder.write("a.json", header.to_string().replace("\"here\"", &deep));
    folder.refuses(&format!("table a.json {FIELDS}"), 1, &["line 3", "limit of 200"]);
}
