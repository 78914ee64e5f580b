//! Python's signatures and docstrings, from the verbs' options.

use std::collections::BTreeSet;

use clap::{Arg, ArgAction, Args, Command};

use crate::message::keyword;
use crate::options::fitting::{IntervalOptions, ScaleOptions};
use crate::options::output::{OutputOptions, StyleOptions};
use crate::options::reading::RowOptions;
use crate::options::syntax::*;
use crate::options::{key_of, takes};
use crate::verbs::define::Listing;
use crate::verbs::{self, VERBS};

const WIDTH: usize = 100;

/// The aliases in `_types.py`.
const TYPES: [&str; 9] =
    ["Conditions", "Data", "Fields", "Frame", "Lists", "Names", "Pairs", "Path", "Recodes"];

fn annotation(arg: &Arg) -> String {
    let choices: Vec<String> =
        arg.get_possible_values().iter().map(|value| format!("{:?}", value.get_name())).collect();
    let is_list = matches!(arg.get_action(), ArgAction::Append);
    let is_numbers = arg.get_value_names().is_some_and(|names| names[0] == "LIST");
    let annotation = match key_of(arg) {
        _ if matches!(arg.get_action(), ArgAction::SetTrue) => return "bool".to_owned(),
        "truth" => return "bool".to_owned(),
        "inputs" => return "Data".to_owned(),
        _ if !choices.is_empty() => &format!("Literal[{}]", choices.join(", ")),
        "tries" => "int | Sequence[int]",
        "as-of" => "str | date",
        "games" if takes::<String>(arg) => "str | int",
        _ if takes::<usize>(arg) || takes::<u64>(arg) || takes::<Threads>(arg) => "int",
        _ if is_numbers => "Sequence[float]",
        _ if takes::<f64>(arg) || takes::<Confidence>(arg) => "float",
        _ if takes::<EloOrPoints>(arg) || takes::<PriorSd>(arg) => "float | str",
        _ if takes::<OutOf>(arg) => "str | tuple[int, int]",
        _ if takes::<TablePath>(arg) => "Data",
        _ if takes::<InputPath>(arg) || takes::<StatePath>(arg) => "Path",
        _ if takes::<Filter>(arg) => "Conditions",
        _ if takes::<NamedList>(arg) => "Lists",
        _ if takes::<NamedPair>(arg) => "Pairs",
        _ if takes::<NamedPath>(arg) => "Fields",
        _ if takes::<Replacement>(arg) => "Recodes",
        _ if is_list || takes::<TwoColumns>(arg) => "Names",
        _ => "str",
    };
    format!("{annotation} | None")
}

fn name_of(arg: &Arg) -> String {
    if key_of(arg) == "inputs" { "data".to_owned() } else { keyword(key_of(arg)) }
}

/// An option's help, with keywords in place of flags.
fn help_of(arg: &Arg) -> String {
    let help = match key_of(arg) {
        "inputs" => "A path, a list of paths, or a pandas or polars frame".to_owned(),
        "truth" => "Give the true ratings in place of the games".to_owned(),
        _ => arg.get_help().map(ToString::to_string).unwrap_or_default(),
    };
    let word = |word: &str| word.strip_prefix("--").map_or(word.to_owned(), keyword);
    let help = help.split(' ').map(word).collect::<Vec<_>>().join(" ");
    match arg.get_default_values() {
        [default] => format!("{help} [default: {}]", default.display()),
        _ => help,
    }
}

fn options_of<T: Args>() -> Vec<Arg> {
    T::augment_args(Command::new("")).get_arguments().cloned().collect()
}

/// Python returns its results, so it has no use for the options that say where they go.
fn for_python(command: &Command) -> Vec<Arg> {
    let style = options_of::<StyleOptions>();
    let is_output = |arg: &Arg| {
        let is_style = style.iter().any(|own| own.get_help() == arg.get_help());
        is_style || key_of(arg) == "format" || (takes::<OutputPath>(arg) && key_of(arg) != "truth")
    };
    command.get_arguments().filter(|arg| !is_output(arg) && !arg.is_hide_set()).cloned().collect()
}

fn asr() -> Vec<Arg> {
    only(options_of::<OutputOptions>(), &["asr"])
}

fn verb(name: &str) -> (&'static Listing, Vec<Arg>) {
    let (listing, command) = verbs::named(name).unwrap();
    // A verb with no picture gives only a frame, which always holds safety.
    let unused = if listing.has_picture { Vec::new() } else { asr() };
    (listing, without(for_python(command), &unused))
}

fn without(options: Vec<Arg>, left_out: &[Arg]) -> Vec<Arg> {
    let is_kept = |arg: &Arg| left_out.iter().all(|other| key_of(other) != key_of(arg));
    options.into_iter().filter(is_kept).collect()
}

fn only(options: Vec<Arg>, keys: &[&str]) -> Vec<Arg> {
    options.into_iter().filter(|arg| keys.contains(&key_of(arg))).collect()
}

fn about(verb: &Listing) -> String {
    format!("{}.", verb.own_options().get_about().unwrap_or_default())
}

#[derive(Default)]
struct Function {
    name: String,
    about: String,
    /// The parameters that come first and are no options.
    leading: Vec<&'static str>,
    /// The options that need not be named.
    positional: Vec<Arg>,
    keywords: Vec<Arg>,
    returns: &'static str,
    /// `CALL` stands for the call's options.
    body: String,
}

impl Function {
    fn new(name: &str, about: &str, returns: &'static str, body: &str) -> Self {
        Self {
            name: name.into(),
            about: about.into(),
            returns,
            body: body.into(),
            ..Self::default()
        }
    }

    fn leading(self, leading: &[&'static str]) -> Self {
        Self { leading: leading.to_vec(), ..self }
    }

    fn positional(self, positional: Vec<Arg>) -> Self {
        Self { positional, ..self }
    }

    /// Adds those that the function does not have yet.
    fn keywords(mut self, options: Vec<Arg>) -> Self {
        let inputs = only(options.clone(), &["inputs"]);
        self.positional.extend(without(inputs, &self.positional));
        let new = without(without(options, &self.positional), &self.keywords);
        self.keywords.extend(new);
        self
    }

    fn source(&self, indent: &str) -> String {
        let parameter = |arg: &Arg| format!("{}: {} = UNSET", name_of(arg), annotation(arg));
        let mut parameters: Vec<String> = self.leading.iter().map(|&text| text.into()).collect();
        parameters.extend(self.positional.iter().map(parameter));
        parameters.push("*".to_owned());
        parameters.extend(self.keywords.iter().map(parameter));

        let options = || self.positional.iter().chain(&self.keywords);
        let wrapped = |text: &str, first: &str, rest: &str| {
            let layout = textwrap::Options::new(WIDTH - indent.len());
            textwrap::fill(text, layout.initial_indent(first).subsequent_indent(rest))
        };
        let mut lines = vec!["@checked".to_owned(), format!("def {}(", self.name)];
        lines.extend(parameters.iter().map(|parameter| format!("    {parameter},")));
        lines.push(format!(") -> {}:", self.returns));
        lines.push(wrapped(&self.about, "    \"\"\"", "    "));
        lines.push("\n    Args:".to_owned());
        for arg in options() {
            let text = format!("{}: {}", name_of(arg), help_of(arg));
            lines.push(wrapped(&text, "        ", "            "));
        }
        lines.push("    \"\"\"".to_owned());
        let tables = options().filter(|arg| takes::<TablePath>(arg));
        let tables: String = tables.map(|arg| format!(", {:?}", name_of(arg))).collect();
        lines
            .push(format!("    {}", self.body.replace("CALL", &format!("Call(locals(){tables})"))));
        textwrap::indent(&(lines.join("\n") + "\n"), indent)
    }
}

fn module(about: &str, imports: &str, body: &str) -> String {
    let words: BTreeSet<&str> = body.split(|c: char| !c.is_alphanumeric()).collect();
    let types = TYPES.iter().filter(|name| words.contains(*name));
    let types: String = types.map(|name| format!("    {name},\n")).collect();
    format!(
        "\"\"\"{about}\n\nThis file is generated from the verbs' options by src/generated/python.rs.\n\
         \"\"\"\n\n{imports}from ._types import (\n{types})\n\n\n{body}"
    )
}

fn function_of(listing: &Listing) -> Option<Function> {
    let name = listing.name;
    let (_, options) = verb(name);
    let own = for_python(&listing.own_options());
    let function = |returns, body: &str| {
        Function::new(&name.replace('.', "_"), &about(listing), returns, body)
    };
    Some(match name {
        "fit" => function("Fit", "return Fit._of_games(CALL)")
            .keywords(without(options, &own))
            .keywords(only(verb("report").1, &["usefulness"])),
        _ if listing.ask.is_some() => return None,
        "report" | "predict" | "pair" => return None,
        "plan" => function("Schedule", r#"return Schedule("plan", CALL)"#).keywords(options),
        "table" | "review" => {
            function("Frame", &format!("return frame_of({name:?}, CALL)")).keywords(options)
        }
        "simulate" => function("Frame", "return simulated(CALL)")
            .positional(only(own, &["games"]))
            .keywords(options),
        "replay.arena" => function("ArenaStandings", r#"return ArenaStandings("arena", CALL)"#)
            .keywords(without(options, &own)),
        "replay.tournament" => {
            let (pair, of_pair) = verb("pair");
            function("TournamentStandings", r#"return TournamentStandings("tournament", CALL)"#)
                .keywords(without(options, &own))
                .keywords(without(of_pair, &for_python(&pair.own_options())))
        }
        "replay.cohort" => function("CohortStandings", r#"return CohortStandings("cohort", CALL)"#)
            .keywords(without(options, &own)),
        _ => function("Findings", &format!("return Findings({name:?}, CALL)")).keywords(options),
    })
}

pub fn functions() -> String {
    let mut functions: Vec<Function> = VERBS.iter().filter_map(function_of).collect();
    let about = "Load a fit that was saved. Its intervals are the saved ones, but for what the \
                 keywords change. The file holds no base or scale, so give them again.";
    functions.push(
        Function::new("load", about, "Fit", "return Fit._of_file(CALL)")
            .leading(&["path: Path"])
            .keywords(options_of::<ScaleOptions>())
            .keywords(options_of::<IntervalOptions>())
            .keywords(only(verb("fit").1, &["threads"])),
    );
    let names: BTreeSet<&str> = functions.iter().map(|function| &function.name[..]).collect();
    let names: String = names.iter().map(|name| format!("    {name:?},\n")).collect();
    let sources: Vec<String> = functions.iter().map(|function| function.source("")).collect();
    let imports = "from collections.abc import Sequence\nfrom datetime import date\n\
                   from typing import Literal\n\n\
                   from ._call import UNSET, Call, checked\nfrom ._fit import Fit\n\
                   from ._online import ArenaStandings, CohortStandings, TournamentStandings\n\
                   from ._results import Findings, Schedule, frame_of, simulated\n";
    let body = format!("{}\n\n__all__ = [\n{names}]\n", sources.join("\n\n"));
    module("The package's functions.", imports, &body)
}

pub fn methods() -> String {
    let intervals = options_of::<IntervalOptions>;
    let method = |name: &str, about: &str, returns| {
        Function::new(name, about, returns, &format!("return self._{name}(CALL)"))
            .leading(&["self"])
    };
    let mut methods = Vec::new();
    let mut drawn = Vec::new();
    let what = r#"what: Drawn = "ratings""#;
    let mut plot = method("plot", "Draw the result of the method called `what`.", "Picture")
        .leading(&["self", what])
        .keywords(options_of::<StyleOptions>())
        .keywords(asr());
    for verb in VERBS.iter().filter(|verb| verb.ask.is_some()) {
        let name = if verb.name == "fit" { "ratings" } else { verb.name };
        let own = for_python(&verb.own_options());
        if verb.has_picture {
            drawn.push(format!("    {name:?},\n"));
            plot = plot.keywords(own.clone());
        }
        let body = format!("return self._frame({name:?}, CALL)");
        let function = Function { body, ..method(name, &about(verb), "Frame") };
        methods.push(function.positional(own).keywords(intervals()));
    }
    let plot = plot.keywords(intervals());
    let latex = method("latex", "Give the table of the method called `what` as LaTeX.", "str")
        .leading(&["self", what])
        .keywords(plot.keywords.clone());
    let of_refits = without(intervals(), &only(intervals(), &["interval", "confidence"]));
    let (report, of_report) = verbs::named("report").unwrap();
    methods.extend([
        plot,
        latex,
        method("predict", "Predict the safety of the matchups in a frame or a file.", "Frame")
            .keywords(only(verb("predict").1, &["inputs"]))
            .keywords(options_of::<RowOptions>())
            .keywords(intervals()),
        method("report", &(about(report) + " With no path, return it."), "str | None")
            .leading(&["self", "path: Path | None = None"])
            .keywords(only(of_report.get_arguments().cloned().collect(), &["term", "title", "asr"]))
            .keywords(intervals()),
        method("save", "Write the fit as versioned JSON, for `load` and the command.", "None")
            .leading(&["self", "path: Path"])
            .keywords(intervals()),
        method("covariance", "Give the ratings' covariance in Elo², named `term=level`.", "Frame")
            .keywords(without(intervals(), &only(intervals(), &["confidence"]))),
        method("draws", "Give the ratings of each bootstrap refit, named `term=level`.", "Frame")
            .positional(only(intervals(), &["replicates"]))
            .keywords(of_refits),
    ]);
    let sources: Vec<String> = methods.iter().map(|method| method.source("    ")).collect();
    let body = format!(
        "class FitMethods(FitState):\n{}\n\nDrawn = Literal[\n{}]\n",
        sources.join("\n"),
        drawn.concat()
    );
    let imports = "from __future__ import annotations\n\nfrom typing import Literal\n\n\
                   from ._call import UNSET, Call, checked\nfrom ._fit_state import FitState\n\
                   from ._results import Picture\n";
    module("The methods of a fit.", imports, &body)
}
