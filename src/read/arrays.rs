//! Columns such as `trials.0.broke`, which are one element of a JSON array. Games read from one
//! leave out all the rest, so advice offers the array and never the element.

use std::collections::BTreeSet;

use super::argument::argument;
use crate::error::{Error, Note, Result};
use crate::shape::header::Header;
use crate::words::{folded, names, quoted, suggestion};

#[derive(Clone, Copy)]
struct Element<'a> {
    array: &'a str,
    /// The path within the element, which is empty for the element itself.
    member: &'a str,
}

/// The element of the outermost array that the column lies in. An array is a column too.
fn element<'a>(header: &Header, column: &'a str) -> Option<Element<'a>> {
    column.match_indices('.').find_map(|(dot, _)| {
        let array = &column[..dot];
        let rest = &column[dot + 1..];
        let (index, member) = rest.split_once('.').unwrap_or((rest, ""));
        let is_array =
            index.parse::<usize>().is_ok() && header.columns.iter().any(|name| name == array);
        is_array.then_some(Element { array, member })
    })
}

pub fn is_element(header: &Header, column: &str) -> bool {
    element(header, column).is_some()
}

fn whole_columns(header: &Header) -> Vec<&String> {
    header.columns.iter().filter(|column| !is_element(header, column)).collect()
}

/// The members of the arrays of objects.
fn members(header: &Header) -> impl Iterator<Item = Element<'_>> {
    let elements = header.columns.iter().filter_map(|column| element(header, column));
    elements.filter(|element| !element.member.is_empty())
}

fn offer_records(error: Error, arrays: BTreeSet<&str>) -> Error {
    const MOST_OFFERED: usize = 4;
    arrays.into_iter().take(MOST_OFFERED).fold(error, |error, array| {
        let path = argument(array);
        error.remedy(format!(
            "if the games are the elements of {}, add --records {path}",
            quoted(array)
        ))
    })
}

/// As [`Header::require`].
pub fn require(header: &Header, name: &str) -> Result<usize> {
    if let Some(column) = header.find(name)? {
        return Ok(column);
    }
    if !header.columns.iter().any(|column| is_element(header, column)) {
        return header.require(name);
    }
    let error = Error::input(format!("{} has no column {}", header.name, quoted(name)));
    let holders = members(header).filter(|element| folded(element.member) == folded(name));
    let holders: BTreeSet<&str> = holders.map(|element| element.array).collect();
    if !holders.is_empty() {
        return Err(offer_records(error, holders));
    }
    let error = error.remedy(suggestion(name, &whole_columns(header)));
    Err(offer_records(error, members(header).map(|element| element.array).collect()))
}

/// The error for a table in which no column is known to play this part.
pub fn unrecognised(header: &Header, part: &str, remedy: &str) -> Error {
    let error = Error::input(format!(
        "{} has no column that is recognised as {part}; its columns are {}",
        header.name,
        names(whole_columns(header))
    ));
    offer_records(error.remedy(remedy), members(header).map(|element| element.array).collect())
}

/// A warning for each array of which one element is read and the others are not.
pub fn lone_elements(header: &Header, used: &[&String]) -> Vec<Note> {
    let mut notes = Vec::new();
    for &name in used {
        let Some(Element { array, member }) = element(header, name) else { continue };
        let is_sibling = |other: &&String| {
            element(header, other).is_some_and(|own| own.array == array && own.member == member)
                && *other != name
        };
        let columns = header.columns.iter().chain(used.iter().copied());
        let siblings: Vec<&String> = columns.filter(is_sibling).collect();
        if siblings.is_empty() || siblings.iter().any(|sibling| used.contains(sibling)) {
            continue;
        }
        let what = format!(
            "{} is one element of the array {}, and the others are not read",
            quoted(name),
            quoted(array)
        );
        let remedy = if member.is_empty() {
            format!("if each is the outcome of a game, name {} in its place", quoted(array))
        } else {
            let path = argument(array);
            format!(
                "if each is a game, name {} in its place, and add --records {path}",
                quoted(member)
            )
        };
        notes.push(Note::warning("one_element", what).remedy(remedy));
    }
    notes
}
