//! What several formats do alike with text and with blocks.

use std::borrow::Cow;

use textwrap::{Options, WordSplitter};

use crate::report::{Block, Shown};
use crate::words::printable;

/// HTML and SVG text, also safe inside an attribute.
pub fn escaped(text: &str) -> String {
    let text = printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace('\'', "&#39;")
}

/// Lines that break only at spaces, so that a flag or a name stays whole.
pub fn wrapped(text: &str, width: usize) -> Vec<String> {
    let options = Options::new(width).break_words(false).word_splitter(WordSplitter::NoHyphenation);
    textwrap::wrap(&printable(text), options).into_iter().map(Cow::into_owned).collect()
}

pub fn text_of(shown: &Shown) -> &str {
    match shown {
        Shown::Text(text) | Shown::Figure(text) | Shown::Shade(text, _) => text,
        Shown::Bar(_) => "",
    }
}

pub fn is_numeric(block: &Block, column: usize) -> bool {
    block.rows.iter().any(|row| matches!(row[column], Shown::Figure(_) | Shown::Shade(..)))
}

/// Only a terminal draws bars.
pub fn columns_without_bars(block: &Block) -> Vec<usize> {
    let has_bars =
        |column: usize| block.rows.iter().any(|row| matches!(row[column], Shown::Bar(_)));
    (0..block.columns.len()).filter(|&column| !has_bars(column)).collect()
}
