//! Where a result goes, and in what format. Data goes to standard output, and notes to standard error.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use crate::message::topics::options::{OptionError, OptionNote};
use crate::message::words::printable_lines;
use crate::message::{Note, Result};
use crate::options::FilesRead;
use crate::options::output::{OutputOptions, format_of};
use crate::progress::watched;
use crate::render::{Format, Style, Table, Writing};
use crate::store::{buffered, stream_file};
use crate::verbs::request::{Reply, Request};

pub fn say(kind: &str, what: &dyn Display) {
    // Standard error may be closed, and there is nowhere left to say so.
    drop(writeln!(io::stderr(), "{kind}: {}", printable_lines(&what.to_string())));
}

pub fn say_as_it_is(text: &str) {
    drop(write!(io::stderr(), "{}", printable_lines(text)));
}

pub fn say_notes(notes: &[Note]) {
    for note in notes {
        say(if note.is_warning() { "warning" } else { "note" }, note);
    }
}

pub fn print(bytes: &[u8]) -> Result<()> {
    print_with(&|out| out.write_all(bytes))
}

fn print_with(content: &dyn Fn(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    match buffered(io::stdout(), content) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(OptionError::OutputFailed { cause: cause.to_string() }.into())
        }
        _ => Ok(()),
    }
}

fn terminal_takes_colour() -> bool {
    io::stdout().is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

/// The columns of the window, unless standard output goes to none and nothing names a width.
fn window() -> Option<usize> {
    const NARROWEST: usize = 30;
    let named = std::env::var("COLUMNS")
        .ok()
        .and_then(|columns| columns.parse().ok())
        .filter(|&columns| columns > 0);
    let measured =
        || terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| usize::from(width.0));
    named.or_else(measured).map(|columns| columns.max(NARROWEST))
}

fn is_to_terminal(output: &OutputOptions) -> bool {
    output.file().is_none() && io::stdout().is_terminal()
}

/// Refuses, before any work, an output that cannot take the result.
pub fn check(output: &OutputOptions, request: &Request) -> Result<()> {
    if output.format().is_binary() && is_to_terminal(output) {
        return Err(OptionError::PictureOnTerminal.into());
    }
    output.check()?;
    request.check_outputs(FilesRead::default())?;
    // The shell may have sent standard output into a folder of inputs.
    match std::fs::canonicalize("/dev/stdout") {
        Ok(file) if output.file().is_none() && file.is_file() => {
            request.files_read(FilesRead::default()).check_outputs(&[file])
        }
        _ => Ok(()),
    }
}

fn send(output: &OutputOptions, content: Writing) -> Result<()> {
    match output.file() {
        Some(path) => watched(|| stream_file(path, &content)),
        None => print_with(&content),
    }
}

fn write_table(output: &OutputOptions, table: &Table) -> Result<()> {
    let mut format = output.format();
    if format == Format::Table && output.file().is_none() && terminal_takes_colour() {
        format = Format::ColouredTable;
    }
    let style = Style {
        window: if output.file().is_none() { window() } else { None },
        to_terminal: is_to_terminal(output),
        ..output.style.style()
    };
    let (writing, mut notes) = watched(|| table.writing(format, &style))?;
    send(output, writing)?;
    if let Some(path) = output.file()
        && path.extension().is_some()
        && format_of(path).is_none()
        && output.format.is_none()
    {
        notes.push(OptionNote::WrittenAsText { file: path.display().to_string() }.into());
    }
    notes.extend(output.unused_asr(table.metric));
    say_notes(table.notes());
    say_notes(&notes);
    // These formats have no place for a verdict.
    if format == Format::Csv || format.is_picture() {
        for line in &table.verdict {
            say("note", &&line[..]);
        }
    }
    Ok(())
}

pub fn write(output: &OutputOptions, reply: &Reply) -> Result<()> {
    match reply {
        Reply::Table(table) => write_table(output, table),
        Reply::Page { html, notes } => {
            send(output, Box::new(|out| out.write_all(html.as_bytes())))?;
            say_notes(notes);
            Ok(())
        }
    }
}
