//! The command line: it fills a verb's options from flags, and is the only code that prints.

mod help;
mod output;

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use clap::error::{ContextKind, ContextValue};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, value_parser};
use clap_complete::Shell;
use serde_json::{Map, Value, json};

use crate::examples::{EXAMPLES, example};
use crate::interrupt;
use crate::message::topics::options::OptionError;
use crate::message::{Caller, Error, ErrorKind, Result};
use crate::options::output::{OutputOptions, RunOptions};
use crate::options::{Settings, key_of};
use crate::progress::watched;
use crate::store::stream_file;
use crate::verbs::define::Listing;
use crate::verbs::request::{Reply, Request};
use crate::verbs::{self, COMMANDS};

/// The exit status for a requirement that was not met.
const NOT_MET: u8 = 4;

/// Print a table that comes with the program
#[derive(Args)]
struct ExampleOptions {
    name: String,
    /// Write it to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

fn print_example(matches: &ArgMatches) -> Result<u8> {
    let example = example(matches.get_one::<String>("name").map_or("", String::as_str))?;
    let csv = example.csv.as_bytes();
    match matches.get_one::<PathBuf>("output") {
        Some(path) => stream_file(path, &|out| out.write_all(csv))?,
        None => output::print(csv)?,
    }
    output::say("note", &example.about);
    Ok(0)
}

/// The command line, with these of the verbs.
fn command(verbs: &'static [Command]) -> Command {
    let mut root = RunOptions::augment_args(Command::new("arenafit"))
        .about("Ratings with honest intervals for red-team-against-blue-team games")
        .after_help(
            "Example:\n  arenafit example arena -o arena.csv\n  arenafit fit arena.csv\n\n\
             Exit status: 0 success, 1 bad input, 2 bad usage, 3 cannot be estimated, \
             4 a requirement is not met.",
        )
        .bin_name("arenafit")
        .version(env!("CARGO_PKG_VERSION"))
        .max_term_width(100);
    let mut replay =
        Command::new("replay").about("Reproduce an online Elo system from its log").after_help(
            "Example:
  arenafit example rounds -o rounds.csv
  arenafit replay arena rounds.csv -o ratings.svg",
        );
    for verb in verbs {
        if let Some(system) = verb.get_name().strip_prefix("replay.") {
            replay = replay.subcommand(verb.clone().name(system));
        }
    }
    let with_verbs =
        |command: Command| command.subcommand_required(true).arg_required_else_help(true);
    root = root.subcommand(with_verbs(replay));
    let completions = Command::new("completions")
        .about("Print a script that completes arenafit's verbs and flags in a shell")
        .after_help("Example:\n  arenafit completions bash")
        .arg(Arg::new("SHELL").required(true).value_parser(value_parser!(Shell)));
    let tables =
        EXAMPLES.iter().map(|example| format!("  {:<16}{}\n", example.name, example.about));
    let example = ExampleOptions::augment_args(Command::new("example")).after_help(format!(
        "Tables:\n{}\nExample:\n  arenafit example jailbreakbench -o jailbreakbench.csv",
        tables.collect::<String>()
    ));
    let others = verbs.iter().filter(|verb| !verb.get_name().contains('.'));
    help::arranged(
        with_verbs(root)
            .subcommands(others)
            .subcommands([example.arg_required_else_help(true), completions]),
    )
}

/// The options that came from one source.
fn options_from(source: ValueSource, verb: &Command, matches: &ArgMatches) -> Map<String, Value> {
    let as_value = |word: &OsStr| word.to_str().map_or_else(|| json!(word), Value::from);
    let mut options = Map::new();
    for arg in verb.get_arguments() {
        let id = arg.get_id().as_str();
        if matches.value_source(id) == Some(source) {
            let value = match arg.get_action() {
                ArgAction::SetTrue => true.into(),
                _ => matches.get_raw(id).into_iter().flatten().map(as_value).collect(),
            };
            options.insert(key_of(arg).to_owned(), value);
        }
    }
    options
}

/// Gives the exit status.
fn run_verb(verb: &Listing, command: &'static Command, matches: &ArgMatches) -> Result<u8> {
    let mut settings = Settings::new(vec![command]);
    settings.add(options_from(ValueSource::EnvVariable, command, matches), None)?;
    let typed = options_from(ValueSource::CommandLine, command, matches);
    output::say_notes(&verbs::add_options(&mut settings, verb.name, typed)?);
    let request = Request::new(settings, Caller::Command, BTreeMap::new());
    let mut output: OutputOptions = request.options()?;
    if verb.own_options().get_arguments().any(|arg| key_of(arg) == "show") {
        output.style.show.clear();
    }
    if !verb.has_picture {
        output.format().check_is_text()?;
    }
    output::check(&output, &request)?;

    crate::read::silence_parser_panics();
    let threads = request.options::<RunOptions>()?.threads();
    interrupt::pool(threads, Default::default())?.install(|| {
        let reply = watched(|| (verb.run)(&request))?;
        output::write(&output, &reply)?;
        let has_failed = matches!(&reply, Reply::Table(table) if table.has_failed);
        // The process is about to end, which frees a large table far faster than dropping it.
        std::mem::forget(reply);
        Ok(if has_failed { NOT_MET } else { 0 })
    })
}

fn run(mut matches: &ArgMatches) -> Result<u8> {
    let mut names = Vec::new();
    while let Some((name, inner)) = matches.subcommand() {
        names.push(name);
        matches = inner;
    }
    if let Some((verb, command)) = verbs::named(&names.join(".")) {
        return run_verb(verb, command, matches);
    }
    if names == ["example"] {
        return print_example(matches);
    }
    let mut script = Vec::new();
    if let Some(&shell) = matches.get_one::<Shell>("SHELL") {
        clap_complete::generate(shell, &mut command(&COMMANDS), "arenafit", &mut script);
    }
    output::print(&script).map(|()| 0)
}

fn refuse(error: Error) -> u8 {
    output::say("error", &error);
    match error.kind() {
        ErrorKind::Input => 1,
        ErrorKind::Usage => 2,
        ErrorKind::NotEstimable => 3,
    }
}

/// Where a flag is unknown only to the verb that it was given to, the verbs that take it.
fn verbs_with_option(usage: &clap::Error) -> Option<Error> {
    if usage.kind() != clap::error::ErrorKind::UnknownArgument {
        return None;
    }
    let typed = usage.get(ContextKind::InvalidArg)?.to_string();
    let is_typed = |arg: &&Arg| arg.get_long() == typed.strip_prefix("--") && !arg.is_positional();
    let flag = key_of(COMMANDS.iter().flat_map(Command::get_arguments).find(is_typed)?);
    let takes =
        |verb: &&Command| verb.get_arguments().filter(is_typed).any(|arg| !arg.is_hide_set());
    let verbs =
        COMMANDS.iter().filter(takes).map(|verb| verb.get_name().replace('.', " ")).collect();
    Some(OptionError::OptionOfOtherVerbs { flag, verbs }.into())
}

/// Runs the `arenafit` command and gives its exit status. It is public only so that the
/// binary can reach it, and is no part of the library's interface.
pub fn run_command(words: Vec<OsString>) -> u8 {
    let is_brief = words.iter().any(|word| word == "-h");
    // To build every verb's options would take as long as a small fit does.
    let parser = match words.get(1).and_then(|word| verbs::named(word.to_str()?)) {
        Some((_, verb)) => command(std::slice::from_ref(verb)),
        None => command(&COMMANDS),
    };
    let parser = if is_brief { parser.mut_subcommands(help::shortened) } else { parser };
    match parser.try_get_matches_from(words) {
        Ok(matches) => run(&matches).unwrap_or_else(refuse),
        Err(mut usage) if usage.use_stderr() => {
            if let Some(tip) = verbs_with_option(&usage) {
                usage.insert(
                    ContextKind::Suggested,
                    ContextValue::StyledStrs(vec![tip.to_string().into()]),
                );
            }
            output::say_as_it_is(&usage.render().to_string());
            2
        }
        Err(help) => {
            drop(help.print());
            0
        }
    }
}
