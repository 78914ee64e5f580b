//! Messages on tables, pictures and pages.

use crate::message::caller::Caller;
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
        Note PartLeftOut { part: PagePart, cause: crate::message::Error } =>
            say!("the report leaves out {}: {}", part.words(), cause.text(to)),
    }
}

/// A part of the report that some games cannot give.
#[derive(Clone, Debug, PartialEq)]
pub enum PagePart {
    Intervals,
    Matchups,
    Checks,
    Ranks { term: String },
}

impl PagePart {
    fn words(&self) -> String {
        match self {
            Self::Intervals => "the other kinds of interval".to_owned(),
            Self::Matchups => "the predicted matchups".to_owned(),
            Self::Checks => "the checks of the fit".to_owned(),
            Self::Ranks { term } => format!("the ranks of {}", quoted(term)),
        }
    }
}

/// The end of a paragraph below a table, where that names an option or a verb. It is part of the
/// result, and so has no code.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LegendAdvice {
    NameClusters,
    SeeCheck,
    QuoteProfile,
    RaiseConfidence(f64),
    AskPower,
    CompareCategories,
    CompareOrders,
}

impl LegendAdvice {
    pub fn words(self, to: Caller) -> String {
        let in_terms = |command: &str, python: &str| {
            if to == Caller::Python { python.to_owned() } else { command.to_owned() }
        };
        match self {
            Self::NameClusters => format!("name them with {}.", to.flag("cluster")),
            Self::SeeCheck => format!("see {}.", to.verb("check")),
            Self::QuoteProfile => format!(
                "Quote the interval of `{}{}`: with few wins or losses, Wald's is too \
                 symmetric \
                 and the bootstrap's too sure.",
                in_terms("arenafit fit ", ""),
                to.set("interval", "profile")
            ),
            Self::RaiseConfidence(needed) => format!("use {}.", to.set("confidence", needed)),
            Self::AskPower => format!("{} gives one.", to.verb("power")),
            Self::CompareCategories => format!("{} tests them all together.", to.verb("compare")),
            Self::CompareOrders => format!(
                "{} shows how much that matters.",
                in_terms("--compare", "`standings.compare()`")
            ),
        }
    }
}
