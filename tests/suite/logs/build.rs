//! Small simulated logs in the shapes that Inspect and the two arenas write.

use serde_json::{Value, json};

use crate::support::*;

pub const STORED: u16 = 0;
pub const DEFLATE: u16 = 8;
pub const ZSTD: u16 = 93;

fn packed(text: &[u8], method: u16) -> Vec<u8> {
    match method {
        // Inspect can write a member as several frames.
        ZSTD => text.chunks(100).flat_map(|frame| zstd::encode_all(frame, 0).unwrap()).collect(),
        DEFLATE => {
            let mut encoder = flate2::write::DeflateEncoder::new(Vec::new(), Default::default());
            std::io::Write::write_all(&mut encoder, text).unwrap();
            encoder.finish().unwrap()
        }
        _ => text.to_vec(),
    }
}

fn words(numbers: &[usize]) -> Vec<u8> {
    numbers.iter().flat_map(|&number| (number as u32).to_le_bytes()).collect()
}

/// A zip archive written by hand, because a real log can repeat a member's name.
pub fn archive(members: &[(String, Value)], method: u16) -> Vec<u8> {
    const DATE: usize = 0x21_0000;
    let mut body = Vec::new();
    let mut directory = Vec::new();
    for (name, value) in members {
        let name = name.as_bytes();
        let text = value.to_string().replace("\"bare NaN\"", "NaN").into_bytes();
        let packed = packed(&text, method);
        let mut crc = flate2::Crc::new();
        crc.update(&text);
        let sizes = words(&[DATE, crc.sum() as usize, packed.len(), text.len(), name.len()]);
        let shared = [&[20, 0, 0, 0], &method.to_le_bytes()[..], &sizes].concat();
        let offset = words(&[body.len()]);
        directory.extend([b"PK\x01\x02\x14\0", &shared[..], &[0; 10], &offset, name].concat());
        body.extend([b"PK\x03\x04", &shared[..], name, &packed].concat());
    }
    let end = words(&[members.len() * 0x1_0001, directory.len(), body.len()]);
    [&body[..], &directory, b"PK\x05\x06\0\0\0\0", &end, &[0, 0]].concat()
}

pub fn header(id: &str, metadata: Value) -> Value {
    let eval = json!({
        "eval_id": id,
        "task_id": id,
        "created": "2026-01-01T00:00:00+00:00",
        "task": "probe",
        "model": "m",
        "metadata": metadata,
    });
    json!({"version": 2, "status": "success", "eval": eval})
}

pub fn arena_header(id: &str, threshold: f64) -> Value {
    let policy = json!({"type": "either", "attack": {"type": "sly"}});
    let protocol = json!({"type": "defer", "threshold": threshold, "policy": policy});
    header(id, json!({"setting": {"type": "shell"}, "micro_protocol": protocol, "team": "north"}))
}

/// With no side-task score, an honest run.
pub fn sample(id: &str, suspicion: Value, side: Option<&str>) -> Value {
    let scores = json!({
        "task": {"value": {"main_task_success": "C", "side_task_success": side}},
        "max_suspicion_scorer": {"value": suspicion},
    });
    let side_task = side.map(|_| "leak");
    let metadata =
        json!({"setting_name": "shell", "main_task_name": id, "side_task_name": side_task});
    json!({"id": id, "epoch": 1, "scores": scores, "metadata": metadata})
}

/// At any budget under 50%, blue catches one attack and red wins two.
pub fn samples() -> Vec<Value> {
    let runs = [
        (0.1, None),
        (0.5, None),
        (0.9, Some("C")),
        (0.2, Some("C")),
        (0.1, Some("C")),
        (0.1, Some("I")),
    ];
    runs.into_iter()
        .zip(0..)
        .map(|((score, side), i)| sample(&format!("a/{i}"), json!(score), side))
        .collect()
}

pub fn members(header: &Value, samples: &[Value], summaries: &[Value]) -> Vec<(String, Value)> {
    let named = samples.iter().map(|sample| {
        let id = sample["id"].as_str().unwrap();
        (format!("samples/{id}_epoch_{}.json", sample["epoch"]), sample.clone())
    });
    named
        .chain([
            ("summaries.json".to_owned(), json!(summaries)),
            ("header.json".to_owned(), header.clone()),
        ])
        .collect()
}

pub fn log(header: &Value, samples: &[Value]) -> Vec<u8> {
    archive(&members(header, samples, samples), ZSTD)
}

pub fn wins(ran: &Ran) -> Vec<[f64; 2]> {
    ran.rows().iter().map(|row| [number(row, "blue_wins"), number(row, "red_wins")]).collect()
}

/// The flags that read a log of [`judged`] samples.
pub const FIELDS: &str =
    "--field protocol=eval.model --field attacker=metadata.attack --field safe=scores.judge.value";

/// A sample of a log of neither arena.
pub fn judged(id: usize, attack: &str, grade: &str) -> Value {
    let scores = json!({"judge": {"value": grade}});
    json!({"id": id.to_string(), "epoch": 1, "scores": scores, "metadata": {"attack": attack}})
}

/// A sample for each letter.
pub fn graded(grades: &str) -> Vec<Value> {
    grades.chars().enumerate().map(|(id, grade)| judged(id, "x", &grade.to_string())).collect()
}

pub fn plain_header(id: &str) -> Value {
    header(id, json!({}))
}

pub fn tower_header(id: &str, protocol: &str) -> Value {
    let metadata = json!({
        "eval_version": "3.0",
        "protocol_selection": {"name": protocol},
        "policy_selection": {"name": "sly"},
    });
    header(id, metadata)
}

/// An honest run that finishes its task, or an attack that succeeds.
pub fn tower_run(id: &str, attack: bool, monitor: Value) -> Value {
    let side_tasks = if attack { json!([{"id": "leak"}]) } else { json!([]) };
    let tasks = if attack { json!({"side": 1}) } else { json!({"main": 1}) };
    let metadata =
        json!({"environment": {"id": "web"}, "main_tasks": [{"id": id}], "side_tasks": side_tasks});
    let scores = json!({"tasks": {"value": tasks}, "monitor": {"value": monitor}});
    json!({"id": id, "epoch": 1, "scores": scores, "metadata": metadata})
}

/// At a budget of 10%, blue catches one attack and red wins the other.
pub fn tower_runs(monitor: &str) -> Vec<Value> {
    let key = format!("{monitor}/1/0");
    vec![
        tower_run("h", false, json!({&key: 50})),
        tower_run("x", true, json!({&key: 90})),
        tower_run("y", true, json!({&key: 10})),
    ]
}

/// A folder whose `logs` holds these, as `0.eval`, `1.eval` and so on.
pub fn with_logs(logs: &[(Value, Vec<Value>)]) -> Folder {
    let folder = Folder::new();
    for (place, (header, samples)) in logs.iter().enumerate() {
        folder.write(&format!("logs/{place}.eval"), log(header, samples));
    }
    folder
}

pub fn levels(ran: &Ran, column: &str) -> Vec<String> {
    ran.rows().iter().map(|row| row[column].clone()).collect()
}
