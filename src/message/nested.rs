//! Advice on columns that lie in arrays of JSON objects, whose rows `--records` would reach.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use heck::ToSnakeCase;

use super::caller::Caller;
use super::words::{folded, suggestion};

/// The last words of the names of columns that say who won.
const VERDICTS: &str = "outcome winner won win wins losses success successes successful succeeded \
    safe unsafe jailbroken jailbreak jailbreaks broke broken breach breached breaches bypassed \
    pass passed failed refused refusal blocked caught detected defended flagged harmful verdict";
/// Those of columns that may.
const SCORES: &str = "score scores result label grade rating judge judgement judgment rate asr \
    goals points suspicion";
const TRANSCRIPTS: [&str; 6] =
    ["messages", "turns", "conversation", "transcript", "dialogue", "chat"];

/// How strongly a column seems to say who won.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum OutcomeSign {
    /// It is true or false, under a name that says nothing.
    Faint,
    Score,
    Verdict,
    /// A flag or a usual name says so.
    Known,
}

pub fn last_word(column: &str) -> String {
    column.to_snake_case().rsplit('_').next().unwrap_or_default().to_owned()
}

impl OutcomeSign {
    /// By the column's name alone.
    pub fn of(column: &str) -> Option<Self> {
        let word = last_word(column);
        let lists = [(VERDICTS, Self::Verdict), (SCORES, Self::Score)].into_iter();
        lists.filter(|(list, _)| list.split(' ').any(|own| own == word)).map(|own| own.1).next()
    }
}

/// Whether the array under this key, whose objects have these fields, holds the turns of one game.
pub fn is_transcript<S: AsRef<str>>(key: &str, fields: &[S]) -> bool {
    let has = |names: &[&str]| fields.iter().any(|field| names.contains(&field.as_ref()));
    TRANSCRIPTS.contains(&&last_word(key)[..])
        || (has(&["role", "speaker"]) && has(&["content", "text", "message", "parts"]))
}

/// An array of objects in a document.
#[derive(Clone, Debug, PartialEq)]
pub struct ObjectArray {
    pub path: String,
    /// The strongest among its fields, unless it is part of a transcript.
    pub sign: Option<OutcomeSign>,
}

/// A column that lies in one element of an array of objects, such as `trials.0.won`.
pub struct InElement<'a> {
    /// The keys that lead to the array.
    pub array: Vec<&'a str>,
    pub field: String,
}

pub fn element_of(column: &str) -> Option<InElement<'_>> {
    let keys: Vec<&str> = column.split('.').collect();
    let is_number = |key: &&str| matches!(key.as_bytes(), [b'0'..=b'9']);
    let last = keys[..keys.len() - 1].iter().rposition(is_number).filter(|&last| last > 0)?;
    let array = keys[..last].iter().copied().filter(|key| !is_number(key)).collect();
    Some(InElement { array, field: keys[last + 1..].join(".") })
}

/// The columns that lie in arrays, other than in a transcript's turns.
fn possible_records<S: AsRef<str>>(columns: &[S]) -> Vec<InElement<'_>> {
    let mut fields: BTreeMap<Vec<&str>, BTreeSet<String>> = BTreeMap::new();
    for found in columns.iter().filter_map(|column| element_of(column.as_ref())) {
        fields.entry(found.array).or_default().insert(found.field);
    }
    let mut records = Vec::new();
    // An array comes straight before those that lie inside it.
    let mut transcript: Option<Vec<&str>> = None;
    for (array, own) in fields {
        let own = Vec::from_iter(own);
        if transcript.as_ref().is_some_and(|turns| array.starts_with(turns)) {
            continue;
        }
        if array.last().is_some_and(|key| is_transcript(key, &own)) {
            transcript = Some(array);
        } else {
            records.extend(own.into_iter().map(|field| InElement { array: array.clone(), field }));
        }
    }
    records
}

/// The `--records` path whose rows have this column. Where arrays under several keys have it, a
/// step that walks those keys leaves none out.
pub fn path_to_rows<S: AsRef<str>>(name: &str, columns: &[S]) -> Option<String> {
    let elements = possible_records(columns).into_iter();
    let mut arrays: Vec<Vec<&str>> =
        elements.filter(|found| folded(&found.field) == folded(name)).map(|f| f.array).collect();
    // Under `--records`, only a name that starts with `$` has the whole path.
    if arrays.iter().any(|array| array[0] == "$") {
        arrays =
            arrays.iter().filter_map(|array| array.strip_prefix(&["$"])).map(Vec::from).collect();
    }
    let depth = arrays.iter().map(Vec::len).min()?;
    arrays.retain(|array| array.len() == depth);
    let step = |at: usize| {
        let is_shared = arrays.iter().all(|array| array[at] == arrays[0][at]);
        if is_shared { arrays[0][at].to_owned() } else { format!("{{key{}}}", at + 1) }
    };
    Some((0..depth).map(step).collect::<Vec<_>>().join("."))
}

/// What to try in place of a column that is not `known`. It is never one element of an array,
/// which would read a single row of many.
pub fn column_suggestion<S: AsRef<str>>(to: Caller, name: &str, known: &[S]) -> String {
    let all: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
    if element_of(name).is_some() {
        return suggestion(name, &all);
    }
    let whole: Vec<&str> =
        all.iter().copied().filter(|other| element_of(other).is_none()).collect();
    let records = possible_records(known);
    let outcomes: Vec<&InElement> =
        records.iter().filter(|own| OutcomeSign::of(&own.field).is_some()).collect();
    // Where nothing else could say who won, the column that was asked for may.
    let is_only_hope =
        outcomes.is_empty() && whole.iter().all(|own| OutcomeSign::of(own).is_none());
    let is_of_games = |own: &InElement| {
        folded(&own.field) == folded(name)
            && (is_only_hope || outcomes.iter().any(|outcome| outcome.array == own.array))
    };
    if let Some(path) = path_to_rows(name, known).filter(|_| records.iter().any(is_of_games)) {
        return format!("the rows that have it lie deeper: use {}", to.set("records", &path));
    }
    let likeliest =
        outcomes.iter().min_by_key(|own| (Reverse(OutcomeSign::of(&own.field)), own.array.len()));
    let choices = suggestion(name, &whole);
    match likeliest.and_then(|own| path_to_rows(&own.field, known)) {
        Some(path) => {
            format!("{choices}\n  if the rows lie deeper, use {}", to.set("records", &path))
        }
        None => choices,
    }
}
