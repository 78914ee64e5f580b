//! The path of `--records`: steps between dots, each a key, a `"key"` in quotes or a `{name}`.

use std::fmt::{self, Display};

use crate::message::topics::files::{FileError, PathFlaw};
use crate::message::{Error, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PathStep {
    /// The member with this key.
    Key(String),
    /// Every member, with its key in the column of this name.
    Each(String),
}

impl Display for PathStep {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Key(key) if is_bare(key) => f.write_str(key),
            Self::Key(key) => write!(f, "\"{}\"", key.replace('"', "\"\"")),
            Self::Each(name) => write!(f, "{{{name}}}"),
        }
    }
}

const MARKS: [char; 6] = ['.', '"', '{', '}', '[', ']'];

fn is_bare(key: &str) -> bool {
    !key.is_empty() && key != "$" && !key.contains(MARKS)
}

/// The text that [`parse`] reads as these steps.
pub fn spelt(steps: &[PathStep]) -> String {
    steps.iter().map(PathStep::to_string).collect::<Vec<_>>().join(".")
}

/// A step and the text after it, or what is wrong.
type StepAndRest<'a> = std::result::Result<(PathStep, &'a str), PathFlaw>;

fn key_in_quotes(mut text: &str) -> StepAndRest<'_> {
    let mut key = String::new();
    loop {
        let (part, rest) = text.split_once('"').ok_or(PathFlaw::OpenQuote)?;
        key += part;
        let Some(rest) = rest.strip_prefix('"') else { return Ok((PathStep::Key(key), rest)) };
        key.push('"');
        text = rest;
    }
}

fn first_step(text: &str) -> StepAndRest<'_> {
    if let Some(rest) = text.strip_prefix('"') {
        return key_in_quotes(rest);
    }
    if let Some(rest) = text.strip_prefix('{') {
        let (name, rest) = rest.split_once('}').ok_or(PathFlaw::OpenBrace)?;
        if name.trim().is_empty() {
            return Err(PathFlaw::EmptyBraces);
        }
        return Ok((PathStep::Each(name.trim().to_owned()), rest));
    }
    match text.split_at(text.find(MARKS).unwrap_or(text.len())) {
        ("", _) => Err(PathFlaw::MissingKey),
        (key, rest) => Ok((PathStep::Key(key.to_owned()), rest)),
    }
}

/// Without the `[]` or `[*]` that jq and JSONPath need to walk an array.
fn past_brackets(mut text: &str) -> &str {
    while let Some(rest) = text.strip_prefix("[]").or_else(|| text.strip_prefix("[*]")) {
        text = rest;
    }
    text
}

pub fn parse(path: &str) -> Result<Vec<PathStep>> {
    let wrong = |flaw| Error::from(FileError::BadRecordsPath { path: path.to_owned(), flaw });
    let from_root = path.strip_prefix('$').filter(|rest| rest.starts_with(['.', '[']));
    let mut text = past_brackets(from_root.unwrap_or(path));
    text = text.strip_prefix('.').unwrap_or(text);
    let mut steps = Vec::new();
    loop {
        let (step, rest) = first_step(text).map_err(wrong)?;
        if matches!(step, PathStep::Each(_)) && steps.contains(&step) {
            return Err(wrong(PathFlaw::Repeated(step.to_string())));
        }
        steps.push(step);
        text = match past_brackets(rest) {
            "" => return Ok(steps),
            rest if rest.starts_with('[') => return Err(wrong(PathFlaw::OneElement)),
            rest => rest.strip_prefix('.').ok_or_else(|| wrong(PathFlaw::MissingDot))?,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_key_is_read_back_from_its_spelling() {
        for key in ["a", "gpt-4.1", "", "$", "say \"no\"", "{x}", "a[0]", "é b"] {
            let steps =
                [PathStep::Key(key.into()), PathStep::Each("n".into()), PathStep::Key(key.into())];
            assert_eq!(parse(&spelt(&steps)).unwrap(), steps);
        }
    }

    #[test]
    fn the_spellings_of_jq_and_jsonpath_mean_the_same() {
        for path in ["a.b", ".a[].b[]", "$.a[*].b", "$[*].a.b"] {
            assert_eq!(
                parse(path).unwrap(),
                [PathStep::Key("a".into()), PathStep::Key("b".into())]
            );
        }
    }

    #[test]
    fn a_malformed_path_is_refused() {
        for path in ["", "a..b", "a.", "{a", "{}", "a}", "\"a", "a[0]", "{a}b", "{a}.{a}"] {
            assert!(parse(path).is_err(), "{path}");
        }
    }
}
