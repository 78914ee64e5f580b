//! The values of options as people write them: in a flag, in a file and in Python alike.

use std::ffi::OsString;
use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{
    PathBufValueParser, PossibleValuesParser, TypedValueParser, ValueParser, ValueParserFactory,
};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::message::words::{Named, suggestion};
use crate::model::Anchor;
use crate::plan::Size;
use crate::shape::comparison::Comparison;

/// A value, or what was expected in its place.
type OrExpected<T> = Result<T, &'static str>;

/// A value as a flag would spell it. A list has commas, and a table is `NAME=VALUE`.
pub fn text_of(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(text_of).collect::<Vec<_>>().join(","),
        Value::Object(entries) => {
            let assignment = |(name, value): (&String, &Value)| match value {
                Value::Object(_) => format!("{name}:{}", text_of(value)),
                _ => format!("{name}={}", text_of(value)),
            };
            entries.iter().map(assignment).collect::<Vec<_>>().join(",")
        }
        number_or_bool => number_or_bool.to_string(),
    }
}

/// The terms of a flag that can be repeated, as one list with commas.
pub fn joined(terms: &[String]) -> Option<String> {
    (!terms.is_empty()).then(|| terms.join(","))
}

/// A path that is not Unicode comes as serde spells an `OsString`.
pub fn path_of(value: &Value) -> PathBuf {
    OsString::deserialize(value).map_or_else(|_| text_of(value).into(), PathBuf::from)
}

/// The name and the value of a table's one entry.
fn entry_of(value: &Value) -> Option<(&String, &Value)> {
    value.as_object()?.iter().next()
}

/// Reads a type from a flag's text, and from a file or Python by way of that text. After `then`
/// comes a step that takes from a table or a list what the text cannot hold.
macro_rules! written_as {
    ($type:ty, $parse:expr) => {
        written_as!($type, $parse, then |parsed, _: &Value| parsed);
    };
    ($type:ty, $parse:expr, then $refine:expr) => {
        impl FromStr for $type {
            type Err = &'static str;

            fn from_str(text: &str) -> OrExpected<Self> {
                $parse(text)
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(given: D) -> Result<Self, D::Error> {
                let value = Value::deserialize(given)?;
                let parsed = text_of(&value).parse().map_err(D::Error::custom)?;
                Ok($refine(parsed, &value))
            }
        }
    };
}

/// Defines a kind of path. The kind tells the checks of files what is read and what is written.
macro_rules! path {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone)]
        pub struct $name(pub PathBuf);

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(given: D) -> Result<Self, D::Error> {
                Ok(Self(path_of(&Value::deserialize(given)?)))
            }
        }

        impl ValueParserFactory for $name {
            type Parser = ValueParser;

            fn value_parser() -> ValueParser {
                PathBufValueParser::new().map(Self).into()
            }
        }
    };
}

path! {
    /// A table or a folder to read. In Python it may also be a frame.
    TablePath
}
path! {
    /// Another file to read.
    InputPath
}
path! {
    /// A file to write.
    OutputPath
}
path! {
    /// A file that is read and then written.
    StatePath
}

/// One of an enum's names.
#[derive(Clone, Copy)]
pub struct Choice<T>(pub T);

impl<T: Named + Send + Sync> ValueParserFactory for Choice<T> {
    type Parser = ValueParser;

    fn value_parser() -> ValueParser {
        let names = PossibleValuesParser::new(T::NAMES.iter().map(|&(_, name)| name));
        names.try_map(|name| T::from_name(&name).map(Self).ok_or("it is unknown")).into()
    }
}

impl<'de, T: Named> Deserialize<'de> for Choice<T> {
    fn deserialize<D: Deserializer<'de>>(given: D) -> Result<Self, D::Error> {
        let name = String::deserialize(given)?;
        let names: Vec<&str> = T::NAMES.iter().map(|&(_, name)| name).collect();
        T::from_name(&name).map(Self).ok_or_else(|| D::Error::custom(suggestion(&name, &names)))
    }
}

/// `COL=VALUE`, or the same with `!=`, `<`, `<=`, `>` or `>=`
#[derive(Clone)]
pub struct Filter(pub Comparison);

written_as!(Filter, filter, then matching_numbers);

fn filter(text: &str) -> OrExpected<Filter> {
    let expected = "expected COL=VALUE or COL!=VALUE, or a test such as 'score>=8'";
    Comparison::parse(text).map(Filter).ok_or(expected)
}

/// A number matches however a file spells it, if a float can tell it from the next.
fn matching_numbers(Filter(test): Filter, given: &Value) -> Filter {
    let number = entry_of(given).and_then(|(_, value)| value.as_f64());
    let is_number = number.is_some_and(|number| number.abs() < 2f64.powi(53));
    Filter(Comparison { is_number, ..test })
}

/// `NAME=A,B…`
#[derive(Clone)]
pub struct NamedList {
    pub name: String,
    pub items: Vec<String>,
}

written_as!(NamedList, named_list, then with_whole_items);

fn named_list(text: &str) -> OrExpected<NamedList> {
    const EXPECTED: &str = "expected a name and a list, as in protocol=audit,defer";
    let (name, items) = text.split_once('=').ok_or(EXPECTED)?;
    let name = name.trim();
    if name.is_empty() || name.ends_with(['!', '<', '>']) {
        return Err(EXPECTED);
    }
    let items = items.split(',').map(|item| item.trim().to_owned()).collect();
    Ok(NamedList { name: name.to_owned(), items })
}

/// The items of a true list may hold commas.
fn with_whole_items(list: NamedList, given: &Value) -> NamedList {
    match entry_of(given) {
        Some((_, Value::Array(items))) => {
            NamedList { items: items.iter().map(text_of).collect(), ..list }
        }
        _ => list,
    }
}

/// `COL:OLD=NEW`. The old value may hold `:` and `=`.
#[derive(Clone)]
pub struct Replacement {
    pub column: String,
    pub old: String,
    pub new: String,
}

written_as!(Replacement, replacement, then with_whole_names);

fn replacement(text: &str) -> OrExpected<Replacement> {
    const EXPECTED: &str = "expected COL:OLD=NEW, as in outcome:success=red";
    let (column, change) = text.split_once(':').ok_or(EXPECTED)?;
    let (old, new) = change.rsplit_once('=').ok_or(EXPECTED)?;
    Ok(Replacement { column: column.trim().to_owned(), old: old.to_owned(), new: new.to_owned() })
}

/// In a table, each of the three parts may hold `:` and `=`.
fn with_whole_names(parsed: Replacement, given: &Value) -> Replacement {
    let Some((column, change)) = entry_of(given) else { return parsed };
    let Some((old, new)) = entry_of(change) else { return parsed };
    Replacement { column: column.clone(), old: old.clone(), new: text_of(new) }
}

/// `A,B`
#[derive(Clone)]
pub struct TwoColumns(pub String, pub String);

written_as!(TwoColumns, two_columns);

fn two_columns(text: &str) -> OrExpected<TwoColumns> {
    match text.split(',').map(str::trim).collect::<Vec<_>>()[..] {
        [a, b] if !a.is_empty() && !b.is_empty() => Ok(TwoColumns(a.to_owned(), b.to_owned())),
        _ => Err("expected two columns with a comma between them, as in a,b"),
    }
}

/// `[NAME=]A,B`
#[derive(Clone)]
pub struct NamedPair {
    pub name: Option<String>,
    pub sides: TwoColumns,
}

written_as!(NamedPair, named_pair);

fn named_pair(text: &str) -> OrExpected<NamedPair> {
    match text.split_once('=') {
        Some(("", _)) => Err("expected a name before the =, as in model=model_a,model_b"),
        Some((name, sides)) => Ok(NamedPair { name: Some(name.into()), sides: sides.parse()? }),
        None => Ok(NamedPair { name: None, sides: text.parse()? }),
    }
}

/// `NAME=PATH`
#[derive(Clone)]
pub struct NamedPath {
    pub name: String,
    pub path: String,
}

written_as!(NamedPath, named_path);

fn named_path(text: &str) -> OrExpected<NamedPath> {
    match text.split_once('=') {
        Some((name, path)) if !name.is_empty() && !path.is_empty() => {
            Ok(NamedPath { name: name.to_owned(), path: path.to_owned() })
        }
        _ => Err("expected NAME=COL or NAME=PATH, as in researcher=eval.metadata.team"),
    }
}

/// `90%`, as a share.
#[derive(Clone, Copy)]
pub struct Percent(pub f64);

written_as!(Percent, percent);

fn percent(text: &str) -> OrExpected<Percent> {
    // Tools disagree on whether 2 means 2% or 200%.
    let digits =
        text.trim().strip_suffix('%').ok_or("write it with its % sign, as in 2% or 90%")?;
    // Dividing by 100 would round twice.
    let share = format!("{}e-2", digits.trim()).parse();
    share.map(Percent).map_err(|_| "expected a number before the %")
}

/// `45/50`, or in a file or in Python also two numbers.
#[derive(Clone, Copy)]
pub struct OutOf(pub u64, pub u64);

written_as!(OutOf, out_of);

fn out_of(text: &str) -> OrExpected<OutOf> {
    let counts = text.split_once(['/', ',']);
    let counts =
        counts.and_then(|(part, all)| part.trim().parse().ok().zip(all.trim().parse().ok()));
    counts.map(|(part, all)| OutOf(part, all)).ok_or("expected two counts, as in 45/50")
}

/// `25` in Elo, or `5%` in points of safety.
#[derive(Clone, Copy)]
pub struct EloOrPoints(pub Size);

written_as!(EloOrPoints, elo_or_points);

fn elo_or_points(text: &str) -> OrExpected<EloOrPoints> {
    if text.trim().ends_with('%') {
        return Ok(EloOrPoints(Size::Safety(percent(text)?.0)));
    }
    match text.trim().parse() {
        Ok(elo) => Ok(EloOrPoints(Size::Elo(elo))),
        Err(_) => Err("expected Elo, such as 25, or points of safety, such as 5%"),
    }
}

/// `3.3in`, in points of which 72 make an inch. A `pt` is TeX's, as `\the\columnwidth` prints it.
#[derive(Clone, Copy)]
pub struct Length(pub f64);

written_as!(Length, length);

fn length(text: &str) -> OrExpected<Length> {
    const PER_INCH: [(&str, f64); 5] =
        [("in", 1.0), ("cm", 2.54), ("mm", 25.4), ("pt", 72.27), ("bp", 72.0)];
    let text = text.trim().to_lowercase();
    let in_unit = |(unit, per_inch): (&str, f64)| {
        let number: f64 = text.strip_suffix(unit)?.trim().parse().ok()?;
        Some(Length(number * 72.0 / per_inch))
    };
    let expected = "expected a length with its unit, such as 3.3in, 85mm or 244pt";
    PER_INCH.into_iter().find_map(in_unit).ok_or(expected)
}

/// `0.95`
#[derive(Clone, Copy)]
pub struct Confidence(pub f64);

written_as!(Confidence, confidence);

fn confidence(text: &str) -> OrExpected<Confidence> {
    match text.parse() {
        Ok(share) if (0.5..1.0).contains(&share) => Ok(Confidence(share)),
        _ => Err("expected a share from 0.5 to below 1, such as 0.95"),
    }
}

/// `200` or `auto`
#[derive(Clone, Copy)]
pub enum PriorSd {
    Elo(f64),
    Estimated,
}

written_as!(PriorSd, prior_sd);

fn prior_sd(text: &str) -> OrExpected<PriorSd> {
    match text.parse() {
        Ok(elo) if elo > 0.0 => Ok(PriorSd::Elo(elo)),
        _ if text == "auto" => Ok(PriorSd::Estimated),
        _ => Err("expected a positive number of Elo points, or auto"),
    }
}

/// `TERM=LEVEL:ELO`
#[derive(Clone)]
pub struct FixedRating(pub Anchor);

written_as!(FixedRating, fixed_rating);

fn fixed_rating(text: &str) -> OrExpected<FixedRating> {
    const EXPECTED: &str = "expected TERM=LEVEL:ELO, as in attacker=baseline:1200";
    let (term, rest) = text.split_once('=').ok_or(EXPECTED)?;
    let (level, elo) = rest.rsplit_once(':').ok_or(EXPECTED)?;
    Ok(FixedRating(Anchor {
        term: term.trim().to_owned(),
        level: level.trim().to_owned(),
        elo: elo.trim().parse().map_err(|_| EXPECTED)?,
    }))
}

/// A number of threads, where 0 stands for one for each core.
#[derive(Clone, Copy)]
pub struct Threads(pub usize);

written_as!(Threads, threads);

fn threads(text: &str) -> OrExpected<Threads> {
    match text.parse() {
        Ok(count) if count <= 1024 => Ok(Threads(count)),
        _ => Err("expected a whole number, at most 1024"),
    }
}
