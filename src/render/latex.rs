//! LaTeX `tabular` environments, which need no package.

use super::blocks::for_reading;
use super::text::{columns_without_bars, is_numeric, text_of};
use crate::report::{Block, Shown, Table};
use crate::words::printable;

fn escaped(text: &str) -> String {
    let mut out = String::new();
    // The NUL keeps two hyphens from joining into a dash. Printable text has none of its own.
    for c in printable(text).replace("--", "-\0-").chars() {
        match c {
            '\0' => out += "{}",
            '#' | '$' | '%' | '&' | '_' | '{' | '}' => out.extend(['\\', c]),
            '\\' => out += "\\textbackslash{}",
            '~' => out += "\\textasciitilde{}",
            '^' => out += "\\textasciicircum{}",
            '<' => out += "\\textless{}",
            '>' => out += "\\textgreater{}",
            '|' => out += "\\textbar{}",
            '·' => out += "--",
            // After the \\ that ends a row, these would be read as its argument.
            '[' | ']' | '*' | '`' => out.extend(['{', c, '}']),
            _ => out.push(c),
        }
    }
    out
}

fn with_minus_sign(word: &str) -> String {
    match word.strip_prefix('-') {
        Some(rest) if rest != "-" => format!("$-${rest}"),
        _ => word.to_owned(),
    }
}

fn cell(shown: &Shown) -> String {
    if let Shown::Text(name) = shown {
        return escaped(name);
    }
    let figure = escaped(text_of(shown).trim_end());
    figure.split(' ').map(with_minus_sign).collect::<Vec<_>>().join(" ")
}

fn line(cells: impl Iterator<Item = String>) -> String {
    cells.collect::<Vec<_>>().join(" & ") + " \\\\\n"
}

fn tabular(block: &Block) -> String {
    let columns = columns_without_bars(block);
    let alignment: String =
        columns.iter().map(|&column| if is_numeric(block, column) { 'r' } else { 'l' }).collect();
    let mut text = format!("\\begin{{tabular}}{{{alignment}}}\n");
    if !block.heading.is_empty() {
        let heading = escaped(&block.heading);
        text += &format!("\\multicolumn{{{}}}{{l}}{{{heading}}} \\\\\n", columns.len());
    }
    let header = line(columns.iter().map(|&column| escaped(&block.columns[column])));
    text += &format!("\\hline\n{header}\\hline\n");
    for row in &block.rows {
        text += &line(columns.iter().map(|&column| cell(&row[column])));
    }
    text + "\\hline\n\\end{tabular}\n"
}

pub fn text(table: &Table) -> String {
    let tabulars: Vec<String> = for_reading(table).iter().map(tabular).collect();
    let mut text = format!("% {}\n{}", escaped(&table.title), tabulars.join("\n\\medskip\n\n"));
    for paragraph in table.legend.iter().filter(|_| table.states_findings) {
        text +=
            &format!("\n\\smallskip\n{{\\footnotesize\\noindent {}\\par}}\n", escaped(paragraph));
    }
    text
}
