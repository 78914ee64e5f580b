//! The options of one request, and the one rule by which a later source changes an earlier one.
//!
//! The sources are the top of a file, the verb's table in it, and the caller. A later one replaces
//! an option whole and sets aside the options that it rules out. A filter is the exception: it
//! adds to the earlier filters, and replaces only those on its own column.

use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, Command};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::decode::{Refused, decode};
use super::output::format_of;
use super::syntax::{InputPath, OutputPath, StatePath, TablePath, path_of, text_of};
use crate::message::topics::options::OptionError;
use crate::message::words::folded;
use crate::message::{Error, Flag, Result};
use crate::shape::comparison::Comparison;

const FILTERS: [&str; 2] = ["where", "only"];

/// The name of an option: its long flag, or `inputs`.
pub fn key_of(arg: &Arg) -> &str {
    arg.get_long().unwrap_or(arg.get_id().as_str())
}

/// Whether an option's values have this type.
pub fn takes<T: 'static>(arg: &Arg) -> bool {
    arg.get_value_parser().type_id() == TypeId::of::<T>()
}

fn is_switch(arg: &Arg) -> bool {
    matches!(arg.get_action(), ArgAction::SetTrue)
}

fn is_path(arg: &Arg) -> bool {
    [takes::<TablePath>, takes::<InputPath>, takes::<OutputPath>, takes::<StatePath>]
        .iter()
        .any(|test| test(arg))
}

/// `-` for a standard stream, or the `all` of `--candidates`.
fn is_a_word(key: &str, path: &str) -> bool {
    path == "-" || (key == "candidates" && path == "all")
}

/// A value as the uses of a flag that it stands for. Each entry of a table is one use.
fn uses(value: Value) -> Vec<Value> {
    let of_entry = |(name, value): (String, Value)| match value {
        Value::Object(_) => uses(value).into_iter().map(|inner| json!({ &name: inner })).collect(),
        _ => vec![json!({ name: value })],
    };
    match value {
        Value::Array(items) => items,
        Value::Object(entries) => entries.into_iter().flat_map(of_entry).collect(),
        single => vec![single],
    }
}

/// What an option stands for if its value may be left out, which clap tells only by parsing it.
fn implied_value(arg: &Arg) -> Option<Value> {
    if arg.get_num_args()?.min_values() > 0 {
        return None;
    }
    let words = [String::new(), format!("--{}", key_of(arg))];
    let alone = Command::new("alone").arg(arg).try_get_matches_from(words).ok()?;
    Some(alone.get_raw(arg.get_id().as_str())?.next()?.to_str()?.into())
}

/// The values that an option has, or `None` if this one turns it off.
fn values_of(arg: &'static Arg, value: Value) -> Result<Option<Vec<Value>>> {
    let flag = key_of(arg);
    let mut values = match value {
        Value::Null | Value::Bool(false) => return Ok(None),
        Value::Bool(true) if is_switch(arg) => return Ok(Some(Vec::new())),
        Value::Bool(true) => vec![implied_value(arg).ok_or(OptionError::TakesAValue { flag })?],
        _ if is_switch(arg) => return Err(OptionError::TakesNoValue { flag }.into()),
        _ => uses(value),
    };
    let is_single = matches!(arg.get_action(), ArgAction::Set);
    let is_one_pair = flag == "pair" && values.iter().all(|value| !text_of(value).contains(','));
    if values.len() > 1 && (is_single || is_one_pair) {
        if is_path(arg) || values.iter().any(Value::is_object) {
            return Err(OptionError::TakesOneValue { flag }.into());
        }
        values = vec![Value::Array(values)];
    }
    if arg.get_value_delimiter().is_some() {
        let text = text_of(&Value::Array(values));
        let names = text.split(',').filter(|_| !text.is_empty());
        values = names.map(|name| name.trim().into()).collect();
    }
    if values.is_empty() && ["context", "cluster"].contains(&flag) {
        values.push("none".into());
    }
    Ok((!values.is_empty() || !is_single).then_some(values))
}

fn column_of(filter: &Value) -> Option<String> {
    Comparison::parse(&text_of(filter)).map(|test| folded(&test.column))
}

#[derive(Clone)]
struct Setting {
    /// One for each use of the flag. A switch has none.
    values: Vec<Value>,
    /// The file that gave it, unless the caller did.
    file: Option<PathBuf>,
}

/// The options that a verb was given.
#[derive(Clone)]
pub struct Settings {
    /// The verb, and then any others whose options the caller also offers.
    commands: Vec<&'static Command>,
    given: BTreeMap<&'static str, Setting>,
    /// The options that the last source to name them set to `false` or `None`.
    turned_off: BTreeSet<&'static str>,
}

impl Settings {
    pub fn new(commands: Vec<&'static Command>) -> Self {
        Self { commands, given: BTreeMap::new(), turned_off: BTreeSet::new() }
    }

    pub fn verb(&self) -> &str {
        self.commands.first().map_or("", |command| command.get_name())
    }

    /// The option with this key, which may be spelt with underscores.
    pub fn option(&self, key: &str) -> Option<&'static Arg> {
        let key = key.trim_end_matches('_').replace('_', "-");
        let mut options = self.commands.iter().flat_map(|command| command.get_arguments());
        options.find(|arg| key_of(arg) == key)
    }

    /// The options that were given, in the order of the help.
    pub fn given(&self) -> Vec<&'static Arg> {
        let mut found: Vec<&Arg> = Vec::new();
        for arg in self.commands.iter().flat_map(|command| command.get_arguments()) {
            let is_new = found.iter().all(|known| key_of(known) != key_of(arg));
            if is_new && self.given.contains_key(key_of(arg)) {
                found.push(arg);
            }
        }
        found
    }

    fn are_in_conflict(&self, a: &Arg, b: &Arg) -> bool {
        let rules_out = |command: &Command, a: &Arg, b: &Arg| {
            let is_own = command.get_arguments().any(|own| std::ptr::eq(own, a));
            is_own && command.get_arg_conflicts_with(a).contains(&b)
        };
        self.commands.iter().any(|command| rules_out(command, a, b) || rules_out(command, b, a))
    }

    /// Takes away what the earlier sources gave and these values of an option replace.
    fn make_way_for(&mut self, arg: &Arg, values: Option<&[Value]>) {
        let key = key_of(arg);
        let Some(values @ [_, ..]) = values.filter(|_| FILTERS.contains(&key)) else {
            self.given.remove(key);
            let Some(values) = values else { return };
            for other in self.given() {
                if self.are_in_conflict(arg, other) {
                    self.given.remove(key_of(other));
                }
            }
            if key == "output" && format_of(&path_of(&values[0])).is_some() {
                self.given.remove("format");
            }
            return;
        };
        let columns: Vec<Option<String>> = values.iter().map(column_of).collect();
        for (_, earlier) in self.given.iter_mut().filter(|(key, _)| FILTERS.contains(key)) {
            earlier.values.retain(|filter| !columns.contains(&column_of(filter)));
        }
    }

    /// Adds a source, and gives its keys that are no option here. Paths in a `file` are relative
    /// to it.
    pub fn add(&mut self, source: Map<String, Value>, file: Option<&Path>) -> Result<Vec<String>> {
        let mut unknown = Vec::new();
        let mut added = Vec::new();
        for (key, value) in source {
            match self.option(&key) {
                Some(arg) => added.push((arg, values_of(arg, value)?)),
                None => unknown.push(key),
            }
        }
        for (arg, values) in &added {
            self.make_way_for(arg, values.as_deref());
        }
        let folder = file.and_then(Path::parent);
        for (arg, values) in added {
            let Some(mut values) = values else {
                self.turned_off.insert(key_of(arg));
                continue;
            };
            self.turned_off.remove(key_of(arg));
            for value in values.iter_mut().filter(|_| is_path(arg)) {
                let path = text_of(value);
                if let Some(folder) = folder.filter(|_| !is_a_word(key_of(arg), &path)) {
                    *value = folder.join(path).to_string_lossy().into();
                }
            }
            let earlier = self.given.remove(key_of(arg)).map(|earlier| earlier.values);
            let values = [earlier.unwrap_or_default(), values].concat();
            self.given.insert(key_of(arg), Setting { values, file: file.map(Path::to_owned) });
        }
        self.given.retain(|key, setting| !(FILTERS.contains(key) && setting.values.is_empty()));
        self.check_conflicts()?;
        Ok(unknown)
    }

    fn check_conflicts(&self) -> Result<()> {
        let given = self.given();
        for (place, &a) in given.iter().enumerate() {
            if let Some(&b) = given[..place].iter().find(|b| self.are_in_conflict(a, b)) {
                return Err(OptionError::Conflict { flags: [key_of(a), key_of(b)] }.into());
            }
        }
        Ok(())
    }

    /// A struct of options. An option that was not given has its default.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T> {
        self.read_one("")
    }

    /// The value of one option.
    pub fn read_one<T: DeserializeOwned>(&self, key: &'static str) -> Result<T> {
        let options = self.commands.iter().flat_map(|command| command.get_arguments());
        let mut defaults = BTreeMap::new();
        for arg in options {
            if let [default] = arg.get_default_values() {
                defaults.insert(key_of(arg), [Value::from(default.to_string_lossy())]);
            }
        }
        let lookup = |field: &str| {
            let key = key_of(self.option(field)?);
            let given = self.given.get(key).map(|setting| &setting.values[..]);
            given.or_else(|| Some(&defaults.get(key)?[..]))
        };
        decode(key, lookup).map_err(|Refused { field, value, expected }| {
            let flag = self.option(field).map_or(field, key_of);
            let error = Error::from(OptionError::InvalidValue { flag, value, expected });
            match self.given.get(flag).and_then(|setting| setting.file.as_ref()) {
                Some(file) => error.within(file.display()),
                None => error,
            }
        })
    }

    pub fn is_turned_off(&self, key: &str) -> bool {
        self.turned_off.contains(key)
    }

    /// The files that the options of one kind name.
    pub fn paths<T: 'static>(&self) -> Vec<PathBuf> {
        let options = self.given().into_iter().filter(|arg| takes::<T>(arg));
        let values = options.flat_map(|arg| &self.given[key_of(arg)].values);
        values.map(path_of).collect()
    }

    /// An option that was given, as a source would give it again.
    #[cfg(feature = "python")]
    pub fn value(&self, arg: &Arg) -> Value {
        match self.given.get(key_of(arg)) {
            None => Value::Null,
            Some(_) if is_switch(arg) => true.into(),
            Some(setting) => setting.values.clone().into(),
        }
    }

    /// An option that was given, as it would be typed. `path` spells each file.
    pub fn as_flag(&self, arg: &'static Arg, path: fn(&Path) -> String) -> Flag {
        let key = key_of(arg);
        if is_switch(arg) {
            return Flag::Switch(key);
        }
        let spelt = |value| if is_path(arg) { path(&path_of(value)) } else { text_of(value) };
        let mut texts: Vec<String> = self.given[key].values.iter().map(spelt).collect();
        if arg.get_value_delimiter().is_some() {
            texts = vec![texts.join(",")];
        }
        Flag::Set(key, texts)
    }
}
