//! Tables and help on a terminal.

use unicode_width::UnicodeWidthStr;

use crate::release::VERBS;
use crate::support::*;

#[test]
fn no_table_is_wider_than_the_window() {
    let name = |number: usize| format!("模型-{number}-{}", "long_".repeat(number % 9));
    let pairs = (0..40)
        .flat_map(|a| [1, 7].map(|step| format!("{},{},5,4\n", name(a), name((a + step) % 40))));
    let folder = Folder::with(format!("left,right,wins,losses\n{}", pairs.collect::<String>()));
    for words in [
        "fit t.csv",
        "heatmap t.csv",
        "contrasts t.csv",
        "check t.csv",
        "table t.csv",
        "intervals data/arena.csv --cluster task --replicates 50",
        "safety data/arena.csv",
        "compare data/arena.csv",
        "power data/arena.csv --gap 50",
        "replay cohort data/attempts.csv",
    ] {
        for columns in [40, 80] {
            let ran = Ran::of(folder.command(words).env("COLUMNS", columns.to_string()));
            let widest = ran.out.lines().map(UnicodeWidthStr::width).max().unwrap();
            assert!(widest <= columns, "{words} takes {widest} of {columns}");
        }
    }
}

#[test]
fn a_narrow_window_loses_no_figure() {
    let folder = Folder::new();
    let figures = |columns: &str| {
        let out = Ran::of(folder.command("safety data/arena.csv").env("COLUMNS", columns)).out;
        let mut figures: Vec<String> =
            out.split_whitespace().filter(|word| word.ends_with('%')).map(str::to_owned).collect();
        figures.sort();
        figures
    };
    assert_eq!(figures("45"), figures("300"));
}

#[test]
fn short_help_is_short_and_points_to_the_rest() {
    let folder = Folder::new();
    for verb in VERBS {
        let short = folder.run(&format!("{verb} -h")).out;
        assert!(short.lines().count() <= 66, "{verb}: {}", short.lines().count());
    }
    let [short, long] = ["-h", "--help"].map(|flag| folder.run(&format!("fit {flag}")).out);
    assert!(
        short.contains("'--help'")
            && !short.contains("--honest-by")
            && long.contains("--honest-by")
    );
}

#[test]
fn a_refused_word_cannot_move_the_cursor() {
    let ran = Ran::of(
        Folder::new().command("fit t.csv --method \u{9b}2J\u{7}").env("CLICOLOR_FORCE", "1"),
    );
    assert!(ran.err.contains("invalid value") && !ran.err.contains(['\u{9b}', '\u{7}']));
}
