//! Settings in a TOML file, whose keys are the long flags and `inputs`.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use clap::Command;
use encoding_rs_io::DecodeReaderBytes;
use serde_json::{Map, Value};

use super::settings::{Settings, key_of};
use crate::message::topics::options::OptionError;
use crate::message::words::suggestion;
use crate::message::{Error, Flag, Note, Result};

const MOST_BYTES: u64 = 1 << 20;

/// A date becomes its text.
fn as_json(value: toml::Value) -> Value {
    match value {
        toml::Value::String(text) => text.into(),
        toml::Value::Integer(number) => number.into(),
        toml::Value::Float(number) if number.is_finite() => number.into(),
        toml::Value::Float(number) => number.to_string().into(),
        toml::Value::Boolean(yes) => yes.into(),
        toml::Value::Datetime(time) => time.to_string().into(),
        toml::Value::Array(items) => items.into_iter().map(as_json).collect(),
        toml::Value::Table(table) => {
            table.into_iter().map(|(key, value)| (key, as_json(value))).collect()
        }
    }
}

fn parsed(file: &Path) -> Result<toml::Table> {
    let mut text = String::new();
    let read = std::fs::File::open(file).and_then(|opened| {
        DecodeReaderBytes::new(opened).take(MOST_BYTES).read_to_string(&mut text)
    });
    let not_toml = |cause: toml::de::Error| OptionError::NotToml { cause: cause.to_string() };
    let table = match read.map_err(|cause| Error::unreadable(file.display(), cause))? as u64 {
        MOST_BYTES => Err(OptionError::ConfigTooLarge),
        _ => text.trim_start_matches('\u{feff}').parse().map_err(not_toml),
    };
    table.map_err(|error| Error::from(error).within(file.display()))
}

/// Whether a table of this name speaks to the verb. The top of the file has no name, and a verb
/// below another is named as in `replay.arena`.
fn covers(table: &str, verb: &str) -> bool {
    table.is_empty()
        || verb.strip_prefix(table).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// A file of settings.
pub struct Config {
    file: PathBuf,
    /// Each table's name and settings. One comes before the tables within it.
    tables: Vec<(String, Map<String, Value>)>,
}

impl Config {
    /// Checks the keys of every table, so that a slip is found whichever verb is run.
    pub fn read(file: &Path, verbs: &'static [Command]) -> Result<Self> {
        let mut config = Self { file: file.to_owned(), tables: Vec::new() };
        config.add_table("", parsed(file)?, verbs).map_err(|error| error.within(file.display()))?;
        Ok(config)
    }

    fn add_table(
        &mut self,
        name: &str,
        table: toml::Table,
        verbs: &'static [Command],
    ) -> Result<()> {
        let covered = verbs.iter().filter(|verb| covers(name, verb.get_name()));
        let options = covered.flat_map(Command::get_arguments).filter(|arg| !arg.is_required_set());
        let keys: BTreeSet<&str> = options.map(key_of).filter(|&key| key != "config").collect();
        let mut settings = Map::new();
        let mut inner = Vec::new();
        for (spelling, value) in table {
            let key = spelling.replace('_', "-");
            let path = if name.is_empty() { key.clone() } else { format!("{name}.{key}") };
            let is_verb = verbs.iter().any(|verb| covers(&path, verb.get_name()));
            match value {
                toml::Value::Table(own) if is_verb => inner.push((path, own)),
                toml::Value::Array(items) if items.iter().any(toml::Value::is_table) => {
                    return Err(OptionError::RepeatedTable { name: path }.into());
                }
                _ if !keys.contains(&key[..]) => {
                    let tables = verbs.iter().filter(|_| value.is_table());
                    let mut known: Vec<&str> =
                        tables.flat_map(|verb| verb.get_name().split('.')).collect();
                    known.extend(&keys);
                    let nearest = suggestion(&spelling, &known);
                    let table = name.to_owned();
                    return Err(OptionError::UnknownKey { key: spelling, table, nearest }.into());
                }
                _ if settings.contains_key(&key) => {
                    return Err(OptionError::KeyGivenTwice { key }.into());
                }
                _ => drop(settings.insert(key, as_json(value))),
            }
        }
        self.tables.push((name.to_owned(), settings));
        inner.into_iter().try_for_each(|(path, own)| self.add_table(&path, own, verbs))
    }

    /// Adds what the file says to a verb, and gives a warning for each key that the verb lacks.
    pub fn apply(
        &self,
        verb: &str,
        settings: &mut Settings,
        verbs: &'static [Command],
    ) -> Result<Vec<Note>> {
        let mut unused = Vec::new();
        for (_, table) in self.tables.iter().filter(|(name, _)| covers(name, verb)) {
            let added = settings.add(table.clone(), Some(&self.file));
            unused.extend(added.map_err(|error| error.within(self.file.display()))?);
        }
        let file = self.file.file_name().unwrap_or_default().display();
        Ok(unused_options(&unused, verbs).into_iter().map(|note| note.within(&file)).collect())
    }
}

/// A warning for each of these keys, which are options of other verbs.
pub fn unused_options(keys: &[String], verbs: &'static [Command]) -> Vec<Note> {
    let known = verbs.iter().flat_map(Command::get_arguments).map(key_of);
    let is_unused = |known: &&str| keys.iter().any(|key| key.replace('_', "-") == *known);
    let unused: BTreeSet<&str> = known.filter(is_unused).collect();
    let warning = |key| Note::unused_option(Flag::Named(key));
    unused.into_iter().map(warning).collect()
}
