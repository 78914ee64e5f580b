//! What several formats do alike with text and with blocks.

use std::borrow::Cow;

use textwrap::{Options, WordSplitter};

use crate::message::words::printable;

/// SVG text, also safe inside an attribute.
pub fn escaped(text: &str) -> String {
    let text = printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    quick_xml::escape::escape(text).into_owned()
}

/// Lines that break only at spaces, so that a flag or a name stays whole.
pub fn wrapped(text: &str, width: usize) -> Vec<String> {
    let options = Options::new(width).break_words(false).word_splitter(WordSplitter::NoHyphenation);
    textwrap::wrap(&printable(text), options).into_iter().map(Cow::into_owned).collect()
}

/// The width of a character, in any unit.
pub type CharWidth<'a> = &'a dyn Fn(char) -> f64;

pub fn width_of(text: &str, measure: CharWidth) -> f64 {
    text.chars().map(measure).sum()
}

/// Lines no wider than `room`. A name breaks after its punctuation, or else anywhere.
pub fn broken(text: &str, room: f64, measure: CharWidth) -> Vec<String> {
    let mut lines = Vec::new();
    let mut line = String::new();
    let mut used = 0.0;
    for word in printable(text).split_inclusive([' ', '_', ':', '/', '-']) {
        let is_too_long = used + width_of(word.trim_end(), measure) > room;
        for (place, c) in word.chars().enumerate() {
            let overflows = c != ' ' && used + measure(c) > room;
            if !line.is_empty() && (overflows || (place == 0 && is_too_long)) {
                lines.push(std::mem::take(&mut line).trim_end().to_owned());
                used = 0.0;
            }
            line.push(c);
            used += measure(c);
        }
    }
    lines.push(line);
    lines
}

/// A legend without the marks around its commands. Names, which stand in quotes, keep theirs.
pub fn without_backticks(text: &str) -> String {
    let part = |(place, part): (usize, &str)| {
        if place % 2 == 0 { part.replace('`', "") } else { part.to_owned() }
    };
    text.split('"').enumerate().map(part).collect::<Vec<_>>().join("\"")
}
