//! The layout of help: verbs by task, and a short `-h` that leaves the rest to `--help`.

use clap::{Arg, Command};

const GROUPS: [(&str, &[&str]); 5] = [
    ("Decide", &["safety", "compare", "report"]),
    ("Rate", &["fit", "ranks", "contrasts", "heatmap", "predict"]),
    ("Choose what to run", &["plan", "power", "simulate"]),
    ("Check", &["table", "check", "intervals"]),
    ("Online Elo systems", &["replay", "pair"]),
];

/// Of the flags that verbs share, `-h` has these.
const EVERYDAY: [&str; 16] = [
    "format",
    "output",
    "width",
    "blue",
    "red",
    "context",
    "pair",
    "cluster",
    "outcome",
    "blue-wins",
    "red-wins",
    "games",
    "where",
    "audit-budget",
    "interval",
    "confidence",
];

/// A verb's own flags have no heading.
fn is_everyday(arg: &Arg) -> bool {
    arg.is_positional()
        || arg.get_help_heading().is_none()
        || arg.get_long().is_some_and(|long| EVERYDAY.contains(&long))
}

/// With no flag hidden, `--help` keeps the same compact layout, so only `-h` takes this.
pub fn shortened(verb: Command) -> Command {
    verb.mut_args(|arg| if is_everyday(&arg) { arg } else { arg.hide_short_help(true) })
        .mut_subcommands(shortened)
}

/// A verb that is in no group stands last.
fn verbs_by_task(command: &Command) -> String {
    let names = command.get_subcommands().map(Command::get_name);
    let others: Vec<&str> =
        names.filter(|name| GROUPS.iter().all(|(_, verbs)| !verbs.contains(name))).collect();
    let mut text = String::new();
    for (task, verbs) in GROUPS.into_iter().chain([("Other", &others[..])]) {
        text += &format!("{task}:\n");
        for verb in verbs.iter().filter_map(|name| command.find_subcommand(name)) {
            text += &format!("  {:<13}{}\n", verb.get_name(), verb.get_about().unwrap_or_default());
        }
        text.push('\n');
    }
    text
}

pub fn arranged(command: Command) -> Command {
    let verbs = verbs_by_task(&command);
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{verbs}Options:\n{{options}}{{after-help}}"
    );
    command.help_template(template)
}
