//! Advice in the reader's own terms: `--interval profile` in a shell is `interval="profile"` in Python.

use super::words::{argument, printable};

/// Who asked, and so how advice spells an option.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Caller {
    /// The command, whose spelling the Rust library shares.
    #[default]
    Command,
    #[cfg_attr(not(feature = "python"), allow(dead_code))]
    Python,
    /// Someone who was sent a page or a paper, and has no options to give.
    Reader,
}

/// An option as advice names it. Its name has no leading dashes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flag {
    /// An option that takes a value, which is left to the reader.
    Named(&'static str),
    /// An option that takes no value.
    Switch(&'static str),
    /// An option that is given once for each of these values.
    Set(&'static str, Vec<String>),
}

impl Flag {
    pub fn set(name: &'static str, value: impl ToString) -> Self {
        Self::Set(name, vec![value.to_string()])
    }

    pub fn name(&self) -> &'static str {
        let (Self::Named(name) | Self::Switch(name) | Self::Set(name, _)) = self;
        name
    }
}

/// A whole command, or a whole call.
#[derive(Clone, Debug, PartialEq)]
pub struct Invocation {
    pub verb: String,
    /// None for a table in memory.
    pub paths: Vec<String>,
    pub flags: Vec<Flag>,
}

/// The name of an option in Python, where `import` is a reserved word.
pub fn keyword(name: &str) -> String {
    if name == "import" { "import_".to_owned() } else { name.replace('-', "_") }
}

fn python_literal(value: &str) -> String {
    if value.parse::<f64>().is_ok_and(f64::is_finite) {
        return value.to_owned();
    }
    format!("\"{}\"", printable(&value.replace('\\', r"\\").replace('"', "\\\"")))
}

impl Caller {
    pub fn spell(self, flag: &Flag) -> String {
        match (self, flag) {
            (Self::Command, Flag::Named(name) | Flag::Switch(name)) => format!("--{name}"),
            // Single quotes keep a path readable, which may hold double ones.
            (Self::Command, Flag::Set("records", path))
                if argument(&path.concat()) != path.concat() =>
            {
                format!("--records '{}'", printable(&path.concat()).replace('\'', "'\\''"))
            }
            (Self::Command, Flag::Set(name, values)) => {
                let uses = values.iter().map(|value| format!("--{name} {}", argument(value)));
                uses.collect::<Vec<_>>().join(" ")
            }
            (Self::Reader, Flag::Named(name) | Flag::Switch(name)) => format!("the setting {name}"),
            (Self::Reader, Flag::Set(name, values)) => {
                let values = printable(&values.join(" and "));
                match *name {
                    "where" | "only" => format!("the filter {values}"),
                    _ => format!("the setting {name} {values}"),
                }
            }
            (Self::Python, Flag::Named(name)) => format!("{}=", keyword(name)),
            (Self::Python, Flag::Switch(name)) => format!("{}=True", keyword(name)),
            (Self::Python, Flag::Set(name, values)) => {
                let literals: Vec<String> = values.iter().map(|v| python_literal(v)).collect();
                match &literals[..] {
                    [only] => format!("{}={only}", keyword(name)),
                    several => format!("{}=[{}]", keyword(name), several.join(", ")),
                }
            }
        }
    }

    /// Options that are given together.
    pub fn spell_all(self, flags: &[Flag]) -> String {
        let spelt: Vec<String> = flags.iter().map(|flag| self.spell(flag)).collect();
        spelt.join(if self == Self::Python { ", " } else { " " })
    }

    pub fn call(self, Invocation { verb, paths, flags }: &Invocation) -> String {
        let mut words: Vec<String> = match (self, &paths[..]) {
            (Self::Python, []) => vec!["data".to_owned()],
            (Self::Python, [only]) => vec![format!("{only:?}")],
            (Self::Python, several) => vec![format!("{several:?}")],
            _ => paths.iter().map(|path| argument(path)).collect(),
        };
        words.extend(flags.iter().map(|flag| self.spell(flag)));
        match self {
            Self::Python => format!("arenafit.{verb}({})", words.join(", ")),
            _ => format!("arenafit {verb} {}", words.join(" ")),
        }
    }

    /// `--sheet`, or `sheet=`.
    pub fn flag(self, name: &'static str) -> String {
        self.spell(&Flag::Named(name))
    }

    /// The same as the subject of a sentence, where Python's needs no `=`.
    pub fn subject(self, name: &'static str) -> String {
        self.flag(name).trim_end_matches('=').to_owned()
    }

    /// `--balance`, or `balance=True`.
    pub fn switch(self, name: &'static str) -> String {
        self.spell(&Flag::Switch(name))
    }

    /// `--interval profile`, or `interval="profile"`.
    pub fn set(self, name: &'static str, value: impl ToString) -> String {
        self.spell(&Flag::set(name, value))
    }

    /// `` `arenafit check` ``, or `` `fit.check()` ``.
    pub fn verb(self, name: &str) -> String {
        const OF_A_FIT: [&str; 8] =
            ["check", "contrasts", "heatmap", "intervals", "power", "predict", "ranks", "report"];
        match self {
            Self::Command => format!("`arenafit {name}`"),
            Self::Reader => format!("arenafit {name}"),
            Self::Python if OF_A_FIT.contains(&name) => format!("`fit.{name}()`"),
            Self::Python => format!("`arenafit.{name}()`"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn advice_can_be_pasted_into_a_shell_or_a_call() {
        let flags = [
            Flag::set("where", "score>=8"),
            Flag::Set("cluster", vec!["task".into(), "seed".into()]),
            Flag::Switch("drop-missing"),
            Flag::set("prior-sd", 200),
        ];
        assert_eq!(
            Caller::Command.spell_all(&flags),
            r#"--where "score>=8" --cluster task --cluster seed --drop-missing --prior-sd 200"#
        );
        assert_eq!(
            Caller::Python.spell_all(&flags),
            r#"where="score>=8", cluster=["task", "seed"], drop_missing=True, prior_sd=200"#
        );
    }
}
