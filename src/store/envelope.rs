//! What every stored file is wrapped in: `{"format", "version", "checksum", "content"}`.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::atomic::write_file;
use crate::message::topics::stored::{StoreError, StoredDamage, StoredKind};
use crate::message::words::hex_digest;
use crate::message::{Error, Result};

/// The version that is written. Every earlier one is read too.
fn newest_version(kind: StoredKind) -> u64 {
    match kind {
        StoredKind::Fit => 3,
        StoredKind::State => 1,
    }
}

fn push_tagged(tag: u8, number: u64, out: &mut Vec<u8>) {
    out.push(tag);
    out.extend(number.to_le_bytes());
}

fn push_text(text: &str, out: &mut Vec<u8>) {
    push_tagged(b's', text.len() as u64, out);
    out.extend(text.bytes());
}

fn push_canonical(value: &Value, out: &mut Vec<u8>) {
    match value {
        Value::Null => push_tagged(b'0', 0, out),
        Value::Bool(yes) => push_tagged(b'b', u64::from(*yes), out),
        Value::Number(number) => {
            // Adding zero turns −0 into 0.
            let number = number.as_f64().unwrap_or_default() + 0.0;
            push_tagged(b'n', number.to_bits(), out);
        }
        Value::String(text) => push_text(text, out),
        Value::Array(elements) => {
            push_tagged(b'a', elements.len() as u64, out);
            for element in elements {
                push_canonical(element, out);
            }
        }
        Value::Object(members) => {
            push_tagged(b'o', members.len() as u64, out);
            for (key, member) in members.iter().collect::<BTreeMap<_, _>>() {
                push_text(key, out);
                push_canonical(member, out);
            }
        }
    }
}

/// The same for any spacing, order of keys or spelling of numbers.
fn checksum(content: &Value) -> String {
    let mut bytes = Vec::new();
    push_canonical(content, &mut bytes);
    hex_digest(&bytes)
}

pub fn damaged(path: &Path, damage: StoredDamage) -> Error {
    StoreError::StoredDamaged { file: path.display().to_string(), damage }.into()
}

/// The text of a file that holds `content`.
pub fn wrap(kind: StoredKind, content: &impl Serialize) -> Result<String> {
    let format = kind.format();
    let version = newest_version(kind);
    let content = serde_json::to_value(content).map_err(|cause| StoreError::CannotWrite {
        file: format.to_owned(),
        cause: cause.to_string(),
    })?;
    let checksum = checksum(&content);
    Ok(format!(
        "{{\"format\":\"{format}\",\"version\":{version},\"checksum\":\"{checksum}\",\n\"content\":{content}}}\n"
    ))
}

/// The content of a file's bytes.
pub fn open<T: DeserializeOwned>(bytes: &[u8], path: &Path, kind: StoredKind) -> Result<T> {
    let name = path.display().to_string();
    let invalid = |cause: serde_json::Error| damaged(path, StoredDamage::Json(cause.to_string()));
    let (text, _) = encoding_rs::UTF_8.decode_with_bom_removal(bytes);
    let is_json = text.trim_start().chars().next().is_none_or(|first| first == '{');
    let mut file =
        if is_json { serde_json::from_str(&text).map_err(invalid)? } else { Value::Null };
    if file["format"] != kind.format() {
        return Err(StoreError::OtherFormat { file: name, kind }.into());
    }
    let newest = newest_version(kind);
    match file["version"].as_u64() {
        Some(version) if version > newest => {
            return Err(StoreError::StoredTooNew { file: name, version, newest }.into());
        }
        Some(1..) => {}
        _ => return Err(damaged(path, StoredDamage::Version)),
    }
    if file["checksum"] != checksum(&file["content"]) {
        return Err(damaged(path, StoredDamage::Checksum));
    }
    serde_json::from_value(file["content"].take()).map_err(invalid)
}

pub fn save(path: &Path, kind: StoredKind, content: &impl Serialize) -> Result<()> {
    write_file(path, wrap(kind, content)?.as_bytes())
}

pub fn load<T: DeserializeOwned>(path: &Path, kind: StoredKind) -> Result<T> {
    let bytes = std::fs::read(path).map_err(|cause| Error::unreadable(path.display(), cause))?;
    open(&bytes, path, kind)
}
