//! LaTeX `tabular` environments, which need no package.

mod text;

use super::blocks::{captions, for_documents};
use super::fitting::{self, Placed, Room};
use super::style::Style;
use super::text::without_backticks;
use crate::render::{Block, Shown, Table, caveats};
pub use text::foreign_letters;
use text::{SIZES, TypeSize, cell, escaped, prose};

/// Half the space between two columns, in points.
const COLUMN_SEP: f64 = 3.0;
/// A `tabular` cannot cross a page, so a longer one is cut into several.
const MOST_LINES: usize = 50;

fn line(cells: impl Iterator<Item = String>) -> String {
    cells.collect::<Vec<_>>().join(" & ") + " \\\\\n"
}

fn alignment(block: &Block, column: usize) -> char {
    if block.is_numeric(column) { 'r' } else { 'l' }
}

/// At its natural width, in the document's own size of type.
fn tabular(block: &Block) -> String {
    let width = block.columns.len();
    let alignments: String = (0..width).map(|column| alignment(block, column)).collect();
    let mut text = format!("\\begin{{tabular}}{{{alignments}}}\n");
    if !block.heading.is_empty() {
        let heading = escaped(&block.heading);
        text += &format!("\\multicolumn{{{width}}}{{l}}{{{heading}}} \\\\\n");
    }
    let header = line(block.columns.iter().map(|heading| escaped(heading)));
    text += &format!("\\hline\n{header}\\hline\n");
    for row in &block.rows {
        text += &line(row.iter().map(cell));
    }
    text + "\\hline\n\\end{tabular}\n"
}

/// One row of the block, on as many lines as its most wrapped cell takes.
fn wrapped_row(row: &[Shown], part: &[Placed], size: TypeSize) -> Vec<String> {
    let lines_of = |placed: &Placed| -> Vec<String> {
        let shown = &row[placed.column];
        match &placed.lines(shown.as_str().trim_end(), &|c| size.width(c))[..] {
            [_] => vec![cell(shown)],
            lines => lines.iter().map(|line| escaped(line)).collect(),
        }
    };
    let cells: Vec<Vec<String>> = part.iter().map(lines_of).collect();
    let depths = 0..cells.iter().map(Vec::len).max().unwrap_or(0);
    depths
        .map(|depth| line(cells.iter().map(|lines| lines.get(depth).cloned().unwrap_or_default())))
        .collect()
}

/// Some columns of the block, as one `tabular` or more.
fn fitted_part(block: &Block, part: &[Placed], size: TypeSize) -> Vec<String> {
    let alignments: String = part.iter().map(|placed| alignment(block, placed.column)).collect();
    let headings: Vec<Shown> = block.columns.iter().map(Shown::text).collect();
    let header = wrapped_row(&headings, part, size).concat();
    let mut bodies: Vec<Vec<String>> = vec![Vec::new()];
    for row in &block.rows {
        let lines = wrapped_row(row, part, size);
        match bodies.last_mut() {
            Some(body) if body.is_empty() || body.len() + lines.len() <= MOST_LINES => {
                body.extend(lines)
            }
            _ => bodies.push(lines),
        }
    }
    let tabular = |body: &Vec<String>| {
        format!(
            "\\noindent\\begin{{tabular}}{{@{{}}{alignments}@{{}}}}\n\\hline\n{header}\\hline\n{}\\hline\n\\end{{tabular}}\\par\n",
            body.concat()
        )
    };
    bodies.iter().map(tabular).collect()
}

/// A paragraph that starts at the left of the table, and is no wider.
fn boxed(text: &str, width: f64) -> String {
    format!(
        "\\noindent\\parbox{{{:.1}bp}}{{\\raggedright {text}}}\\par\n",
        (width * 10.0).floor() / 10.0 - 0.1
    )
}

/// In the largest type that needs no wrapping, or else the smallest.
fn fitted(blocks: &[Block], above: Option<String>, below: &[String], width: f64) -> String {
    let room = Room { width: width + 2.0 * COLUMN_SEP, gap: 2.0 * COLUMN_SEP };
    let needs = |block: &Block, size: TypeSize| fitting::needs(block, &|c| size.width(c));
    let fits = |size: &TypeSize| blocks.iter().all(|block| room.holds(&needs(block, *size)));
    let size = SIZES.into_iter().find(fits).unwrap_or(SIZES[SIZES.len() - 1]);
    let mut parts = Vec::from_iter(above.map(|title| boxed(&title, width)));
    for block in blocks {
        let split = room.parts(&needs(block, size), fitting::labels(block));
        let tabulars: Vec<String> =
            split.iter().flat_map(|part| fitted_part(block, part, size)).collect();
        let heading = (!block.heading.is_empty())
            .then(|| boxed(&prose(&block.heading), width) + "\\nopagebreak\\smallskip\n");
        parts.push(heading.unwrap_or_default() + &tabulars.join("\\smallskip\n"));
    }
    parts.extend(below.iter().map(|paragraph| boxed(paragraph, width)));
    format!(
        "\\par\\begingroup\n\\fontsize{{{}}}{{{:.1}}}\\selectfont\\setlength{{\\tabcolsep}}{{{COLUMN_SEP}bp}}\n{}\\endgroup\n",
        size.points,
        size.points * 1.2,
        parts.join("\\medskip\n")
    )
}

pub fn text(table: &Table, style: &Style) -> String {
    let title = style.title.as_deref().filter(|title| !title.is_empty());
    let above = title.map(|title| format!("\\textbf{{{}}}", prose(title)));
    // A table that is laid out for a paper leaves its findings to the paper's own text.
    let is_laid_out = style.width.is_some() || !style.show.is_empty();
    let is_brief = is_laid_out && table.states_findings && !table.cautions.is_empty();
    let legend = if is_brief || table.command.is_some() { &table.cautions } else { &table.legend };
    let paragraph = |text: &String| prose(&without_backticks(text));
    let mut below: Vec<String> = captions(table, legend).iter().map(paragraph).collect();
    for caveat in caveats(&table.notes) {
        below.push(format!("\\emph{{{}}} {}", caveat.heading, prose(&caveat.text)));
    }
    let blocks = for_documents(table);
    let mut text = format!("% {}\n", escaped(&table.title));
    if let Some(width) = style.width {
        return text + &fitted(&blocks, above, &below, width);
    }
    text.extend(above.map(|title| format!("\\noindent {title}\\par\\smallskip\n")));
    text += &blocks.iter().map(tabular).collect::<Vec<_>>().join("\n\\medskip\n\n");
    for paragraph in below {
        text +=
            &format!("\n\\smallskip\n{{\\footnotesize\\raggedright\\noindent {paragraph}\\par}}\n");
    }
    text
}
