//! What every stored file is wrapped in: `{"format", "version", "checksum", "content"}`.

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::atomic::write_file;
use crate::error::{Error, Result};
use crate::words::{hex_digest, quoted};

const VERSION: u64 = 1;

/// The same for any spacing, order of keys or spelling of numbers.
fn checksum(content: &Value) -> String {
    fn canonical(value: &Value, out: &mut Vec<u8>) {
        let mut tagged =
            |tag: u8, number: u64| out.extend([tag].into_iter().chain(number.to_le_bytes()));
        match value {
            Value::Null => tagged(b'0', 0),
            Value::Bool(yes) => tagged(b'b', u64::from(*yes)),
            Value::Number(number) => {
                tagged(b'n', (number.as_f64().unwrap_or_default() + 0.0).to_bits())
            }
            Value::String(text) => {
                tagged(b's', text.len() as u64);
                out.extend(text.bytes());
            }
            Value::Array(elements) => {
                tagged(b'a', elements.len() as u64);
                elements.iter().for_each(|element| canonical(element, out));
            }
            Value::Object(members) => {
                tagged(b'o', members.len() as u64);
                for (key, member) in members.iter().collect::<std::collections::BTreeMap<_, _>>() {
                    canonical(&Value::String(key.clone()), out);
                    canonical(member, out);
                }
            }
        }
    }
    let mut bytes = Vec::new();
    canonical(content, &mut bytes);
    hex_digest(&bytes)
}

pub fn save(path: &Path, format: &str, content: &impl Serialize) -> Result<()> {
    let content = serde_json::to_value(content)
        .map_err(|e| Error::input(format!("cannot write {}: {e}", path.display())))?;
    let text = format!(
        "{{\"format\":\"{format}\",\"version\":{VERSION},\"checksum\":\"{}\",\n\"content\":{content}}}\n",
        checksum(&content)
    );
    write_file(path, text.as_bytes())
}

pub fn damaged(path: &Path, how: impl std::fmt::Display) -> Error {
    Error::input(format!("{} is damaged: {how}", path.display()))
        .remedy("it is left as it is; restore a copy, or make it again from the original games")
}

pub fn load<T: DeserializeOwned>(path: &Path, format: &str, remedy: &str) -> Result<T> {
    let bytes = std::fs::read(path).map_err(|e| Error::unreadable(path.display(), e))?;
    let other = || {
        Error::input(format!("{} is not an {} file", path.display(), quoted(format))).remedy(remedy)
    };
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes);
    let is_json = bytes.trim_ascii().first().is_none_or(|&first| first == b'{');
    let mut file: Value = serde_json::from_slice(bytes)
        .map_err(|e| if is_json { damaged(path, e) } else { other() })?;
    if file["format"] != format {
        return Err(other());
    }
    match file["version"].as_u64() {
        Some(VERSION) => {}
        Some(later) if later > VERSION => {
            return Err(Error::input(format!(
                "{} has format version {later}, and this arenafit reads up to {VERSION}",
                path.display()
            ))
            .remedy("upgrade arenafit"));
        }
        _ => return Err(damaged(path, "it has no valid version")),
    }
    if file["checksum"] != checksum(&file["content"]) {
        return Err(damaged(path, "its content does not match its checksum"));
    }
    serde_json::from_value(file["content"].take()).map_err(|e| damaged(path, e))
}
