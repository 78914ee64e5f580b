//! The options that say where a result goes, how it looks, and how the run is made.

use std::path::Path;

use serde::Deserialize;

use super::syntax::{Choice, InputPath, Length, OutputPath, Threads};
use crate::message::topics::options::OptionError;
use crate::message::topics::output::OutputNote;
use crate::message::words::Named;
use crate::message::{Metric, Note, Result};
use crate::render::{Format, Style, Table};
use crate::store::stream_file;

/// The others follow from where the table goes: a terminal, a notebook or an `.html` file.
impl Named for Format {
    const NAMES: &'static [(Self, &'static str)] = &[
        (Self::Table, "table"),
        (Self::Csv, "csv"),
        (Self::Json, "json"),
        (Self::Markdown, "markdown"),
        (Self::Latex, "latex"),
        (Self::Svg, "svg"),
        (Self::Pdf, "pdf"),
        (Self::Png, "png"),
    ];
}

/// The format that a file's extension asks for.
pub fn format_of(path: &Path) -> Option<Format> {
    let extension = path.extension()?.to_str()?.to_lowercase();
    match extension.as_str() {
        "csv" => Some(Format::Csv),
        "json" => Some(Format::Json),
        "md" | "markdown" => Some(Format::Markdown),
        "tex" => Some(Format::Latex),
        "svg" => Some(Format::Svg),
        "pdf" => Some(Format::Pdf),
        "png" => Some(Format::Png),
        "html" | "htm" => Some(Format::Html),
        "txt" => Some(Format::Table),
        _ => None,
    }
}

/// Writes a second table beside the main one: CSV, unless the extension says otherwise.
pub fn write_beside(path: &Path, table: &Table) -> Result<Vec<Note>> {
    let format = format_of(path).unwrap_or(Format::Csv);
    let (writing, notes) = table.writing(format, &Style::default())?;
    stream_file(path, &writing)?;
    Ok(notes)
}

#[derive(clap::Args, Deserialize)]
#[command(next_help_heading = "Output")]
pub struct OutputOptions {
    /// [default: by the extension of -o, or else table]
    #[arg(long)]
    pub format: Option<Choice<Format>>,
    /// Write to a file: .csv, .json, .md, .tex, .html, .svg, .pdf or .png
    #[arg(short, long, value_name = "FILE")]
    output: Option<OutputPath>,
    /// Show people attack success in place of safety; CSV, JSON and --require keep to safety
    #[arg(long)]
    pub asr: bool,
    #[command(flatten)]
    pub style: StyleOptions,
}

// The same for a result that has no style, and whose verb has another use for `--show`.
#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct DestinationOptions {
    /// [default: by the extension of -o, or else table]
    #[arg(long)]
    format: Option<Choice<Format>>,
    /// Write to a file, such as sheet.csv
    #[arg(short, long, value_name = "FILE")]
    output: Option<OutputPath>,
}

#[derive(clap::Args, Deserialize)]
pub struct StyleOptions {
    /// Lay out a picture or a LaTeX table at this width, such as 3.3in, 85mm or 244pt
    #[arg(long, value_name = "LENGTH")]
    width: Option<Length>,
    /// The title; an empty one is left out
    #[arg(long, value_name = "TEXT")]
    pub title: Option<String>,
    /// The columns of a table for people, or the parts of a picture
    #[arg(long, value_name = "COLS", value_delimiter = ',')]
    pub show: Vec<String>,
    /// Leave out the prose under a picture or a table
    #[arg(long)]
    no_caption: bool,
}

impl StyleOptions {
    pub fn style(&self) -> Style {
        Style {
            width: self.width.map(|width| width.0),
            title: self.title.clone(),
            show: self.show.clone(),
            no_caption: self.no_caption,
            ..Style::default()
        }
    }
}

impl OutputOptions {
    /// The file to write, unless the result goes to standard output.
    pub fn file(&self) -> Option<&Path> {
        self.output.as_ref().map(|output| output.0.as_path()).filter(|path| *path != Path::new("-"))
    }

    pub fn format(&self) -> Format {
        let asked = self.format.map(|format| format.0);
        asked.or(self.file().and_then(format_of)).unwrap_or(Format::Table)
    }

    /// A warning if attack success was asked for, and the output is `shown` as safety.
    pub fn unused_asr(&self, shown: Metric) -> Option<Note> {
        (self.asr && shown == Metric::Safety).then(|| OutputNote::AsrUnused.into())
    }

    pub fn check(&self) -> Result<()> {
        let asked = self.format();
        match self.file().and_then(format_of) {
            Some(named) if named.is_binary() && named != asked => {
                Err(OptionError::TwoFormats { named: named.name(), asked: asked.name() }.into())
            }
            _ => self.style.style().check(),
        }
    }
}

#[derive(clap::Args, Deserialize)]
pub struct RunOptions {
    /// Threads to use, which never changes a result [default: one for each core]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<Threads>,
    /// Take options and inputs from this TOML file; those that you give yourself win
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<InputPath>,
}

impl RunOptions {
    /// 0 stands for one for each core.
    pub fn threads(&self) -> usize {
        self.threads.map_or(0, |threads| threads.0)
    }
}
