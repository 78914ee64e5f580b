//! Messages on options, on files of settings and on where results are written.

use crate::message::caller::Caller;
use crate::message::define::{messages, say};
use crate::message::words::{printable, quoted, series};

messages! {
    pub enum OptionError(to) {
        Usage InvalidValue { flag: &'static str, value: String, expected: String } =>
            say!("{} cannot be used", to.set(flag, value)).advice(expected),

        Usage TakesAValue { flag: &'static str } =>
            say!("{} takes a value, not true", to.flag(flag)),

        Usage TakesNoValue { flag: &'static str } =>
            say!("{} takes true or false, with no quotes", to.flag(flag)),

        Usage TakesOneValue { flag: &'static str } =>
            say!("{} takes one value, and has several", to.flag(flag)),

        Usage Conflict { flags: [&'static str; 2] } =>
            say!("{} cannot be used with {}", to.flag(flags[0]), to.flag(flags[1]))
                .advice("keep one of them"),

        Usage NoInput => say!("no input was given").advice(match to {
            Caller::Python => "pass a path, a list of paths or a frame",
            _ => "name a file or a folder, or - for standard input",
        }),

        Usage NoLog =>
            say!("no input was given")
                .advice(format!("name a log, or give {} to show a saved state", to.flag("state"))),

        Usage NoBudget =>
            say!("a plan needs a budget").advice(format!("give {}, say", to.set("budget", 500))),

        Usage NoSize =>
            say!("power needs one size to aim for").advice(format!(
                "give either {}, say, or {}", to.set("half-width", 25), to.set("gap", "5%"),
            )),

        Usage NeedsOneFit =>
            say!(
                "a fit with {} gives only ratings, contrasts, ranks, power, the covariance and draws",
                to.flag("by"),
            )
            .advice(format!("choose one category with {}", to.flag("where"))),

        Input ConfigTooLarge => say!("a file of settings must be under 1 MiB"),

        Usage NotToml { cause: String } =>
            say!("{}", cause.trim_end())
                .advice(r#"settings are TOML, in which text stands in quotes, as in require = "90%""#),

        Usage UnknownKey { key: String, table: String, nearest: String } => match table.is_empty() {
            true => say!("{} is not a setting or a verb", quoted(key)).advice(nearest),
            false => say!("{} under [{table}] is not a setting or a verb", quoted(key)).advice(nearest),
        },

        Usage KeyGivenTwice { key: String } =>
            say!("{} is given twice", quoted(key)).advice("keep one of its spellings"),

        Usage RepeatedTable { name: String } =>
            say!("[[{name}]] is a list of tables, and a file holds one table of each name")
                .advice(format!("write [{name}] once, and put any second one in a file of its own")),

        Input NoFolder { file: String } =>
            say!("cannot write {}: its folder does not exist", printable(file))
                .advice("create the folder first"),

        Usage WouldBeLost { file: String } =>
            say!("{} is also an input or another output, and would be lost", printable(file))
                .advice("choose another name"),

        Usage InInputFolder { file: String } =>
            say!("{} lies in a folder of inputs, so it would be read as games", printable(file))
                .advice("write it outside that folder"),

        Usage TextAsPicture { file: String } =>
            say!("{} is named as a picture, and this would be text", printable(file))
                .advice("give the file another extension"),

        Usage FormatNotWritten { file: String } =>
            say!("{} is named for a format that arenafit reads, but does not write", printable(file))
                .advice("end its name with .csv, which a spreadsheet opens too, or with .json"),

        Usage OptionOfOtherVerbs { flag: &'static str, verbs: Vec<String> } => {
            let words = say!("{} is an option of {} only", to.flag(flag), series(verbs.iter().cloned(), 12));
            match *flag {
                "by" => words.advice(format!("here, choose one category with {}", to.set("where", "COL=VALUE"))),
                _ => words,
            }
        },

        Usage TwoFormats { named: &'static str, asked: &'static str } =>
            say!("-o names a {named} file, and {} asks for {asked}", to.flag("format"))
                .advice(format!("leave out {}, or give the file another extension", to.flag("format"))),

        Usage PictureOnTerminal =>
            say!("a terminal cannot show PDF or PNG").advice("name a file with -o"),

        Usage ReportIsHtml =>
            say!("a report is always HTML").advice(
                "write it with -o report.html; the other verbs give its parts in other formats",
            ),

        Input OutputFailed { cause: String } => say!("cannot write the output: {cause}"),

        Usage NotAPictureFile { file: String } =>
            say!("{} is not named as a picture", printable(file))
                .advice("end its name with .pdf, .png or .svg"),

        Usage UnknownKeyword { function: String, keyword: String, nearest: String } =>
            say!("{function}() has no keyword {}", quoted(keyword)).advice(nearest),

        Usage NoSuchResult { name: String } =>
            say!("a fit has no result called {}", quoted(name))
                .advice("name one of its methods, such as ratings or heatmap"),

        Usage SettingChangesFit { verb: &'static str, flag: &'static str } =>
            say!("this fit was made with a different {} from that under [{verb}] in the file \
             of settings", to.flag(flag))
                .advice(format!(
                    "give {} to {} too, so that both have the same", to.flag(flag), to.verb("fit"),
                )),
    }
}

messages! {
    pub enum OptionNote(to) {
        /// The output's extension names no format, so it holds the table for people.
        Note WrittenAsText { file: String } =>
            say!("{} is written as aligned text", printable(file))
                .advice(format!("for data, use a .csv or .json file, or {}", to.flag("format"))),

        /// Planned games must be fitted as if every matchup had equal games.
        Note FitPlannedGames { command: String } =>
            say!("planned games are uneven, so add them to the input and fit them with")
                .advice(command),

        /// In Rust, the intervals that were passed belong to another fit, and were left out.
        Warning ForeignIntervals =>
            say!("these intervals are another fit's, so the ratings have none")
                .advice("take the intervals from the same fit"),
    }
}
