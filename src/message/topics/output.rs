//! Messages on tables, pictures and pages.

use crate::message::define::{messages, say};
use crate::message::words::{grouped, quoted, suggestion};

messages! {
    pub enum OutputError(to) {
        Usage NoPicture =>
            say!("this result has no picture").advice(
                "fit, intervals, heatmap, contrasts, ranks, check, safety, compare and replay \
                 draw one; for a table in a paper, write .tex",
            ),

        Usage PictureIsNotText =>
            say!("PDF and PNG are not text").advice("Table::styled gives their bytes"),

        Usage NoColumnToShow { name: String, known: Vec<String> } =>
            say!("{}: this result has no column {}", to.subject("show"), quoted(name))
                .advice(suggestion(name, known)),

        Usage ColumnBesideCsv { name: String, known: Vec<String> } =>
            say!(
                "{}: {} cannot stand beside the columns of the CSV",
                to.subject("show"),
                quoted(name)
            )
            .advice(suggestion(name, known)),

        Usage RowsOfOtherType { cause: String, columns: String } =>
            say!("a row does not fit the type that was asked for: {cause}").advice(format!(
                "the columns are {columns}, and one that may be empty needs an Option"
            )),

        Input NotRendered { cause: String } => say!("cannot lay out the result: {cause}"),

        Input NotDrawn { cause: String } =>
            say!("cannot draw the picture: {cause}").advice("write it as .svg"),

        Input TooManyPixels { pixels: f64, limit: f64 } =>
            say!(
                "the picture has {} pixels, and the limit for PNG is {}",
                grouped(*pixels),
                grouped(*limit)
            )
            .advice(format!(
                "write it as .pdf or .svg, or draw less with {} or {}",
                to.flag("term"),
                to.flag("where")
            )),
    }
}

messages! {
    pub enum OutputNote(to) {
        /// Attack success was asked for, and the output has no safety that people read.
        Warning AsrUnused =>
            say!("{} has no effect here", to.switch("asr")).advice(
                "it changes the safety in tables and pictures for people; CSV and JSON always hold safety",
            ),

        /// The picture is higher than most pages.
        Note TallPicture { inches: f64 } =>
            say!("the picture is {inches:.1} inches high, which is more than most pages hold")
                .advice(format!(
                    "draw less with {}, {}, {} or {}, or give it a larger {}",
                    to.flag("term"),
                    to.flag("show"),
                    to.flag("against"),
                    to.flag("only"),
                    to.flag("width")
                )),

        /// A name has letters that the picture's font, or pdfLaTeX, cannot show.
        Warning MissingGlyphs { letters: String, in_latex: bool } => {
            let letters = quoted(letters);
            let (what, remedy) = if *in_latex {
                (
                    say!("pdfLaTeX cannot set {letters}"),
                    "compile with LuaLaTeX and a font that has them",
                )
            } else {
                (
                    say!("the embedded font lacks {letters}, so those are drawn as boxes"),
                    "write the picture as .svg, whose viewer finds a font",
                )
            };
            what.advice(format!("{remedy}, or rename those levels with {}", to.flag("recode")))
        },

        /// The games cannot give one part of the report, so the page goes without it.
        Note PartLeftOut { part: String, cause: crate::message::Error } =>
            say!("the report leaves out {part}: {}", cause.text(to)),
    }
}
