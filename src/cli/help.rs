//! The layout of help: verbs by group, and a short `-h` that leaves the rest to `--help`.

use clap::{Arg, Command};

use crate::message::words::each_once;
use crate::verbs::VERBS;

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

fn heading_of(command: &Command) -> &'static str {
    let listed = VERBS.iter().find(|verb| verb.name.split('.').next() == Some(command.get_name()));
    listed.map_or("Other", |verb| verb.group)
}

fn verbs_by_group(command: &Command) -> String {
    let mut text = String::new();
    for heading in each_once(VERBS.iter().map(|verb| verb.group).chain(["Other"])) {
        text += &format!("{heading}:\n");
        for verb in command.get_subcommands().filter(|verb| heading_of(verb) == heading) {
            text += &format!("  {:<13}{}\n", verb.get_name(), verb.get_about().unwrap_or_default());
        }
        text.push('\n');
    }
    text
}

pub fn arranged(command: Command) -> Command {
    let verbs = verbs_by_group(&command);
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{verbs}Options:\n{{options}}{{after-help}}"
    );
    command.help_template(template)
}
