//! Figures and tables for papers. `scripts/paper_check.py` sets them in one.

use crate::support::*;

const DRAWN: [&str; 9] = [
    "fit data/arena.csv",
    "intervals data/arena.csv --replicates 50",
    "heatmap data/arena.csv",
    "contrasts data/arena.csv --against resampling",
    "ranks data/arena.csv --replicates 50",
    "check data/arena.csv",
    "safety data/arena.csv --blue protocol",
    "compare data/arena.csv --against resampling",
    "replay arena data/rounds.csv",
];
const UNBEATEN: &str = "protocol,attacker,blue_wins,red_wins\naudit,x,10,0\ndefer,x,4,6\n";

fn written(folder: &Folder, words: &str, file: &str) -> Vec<u8> {
    let ran = folder.run(&format!("{words} -o {file}"));
    assert_eq!(ran.status, Some(0), "{words}: {}", ran.err);
    std::fs::read(folder.path(file)).unwrap()
}

fn number_after(text: &str, start: &str) -> f64 {
    let rest = text.split_once(start).unwrap().1;
    rest.split(|c: char| !c.is_ascii_digit() && c != '.').next().unwrap().parse().unwrap()
}

#[test]
fn every_picture_is_a_real_pdf_of_the_width_asked_for_with_its_font_inside() {
    let folder = Folder::new();
    for words in DRAWN {
        let pdf = written(&folder, &format!("{words} --width 3.3in"), "f.pdf");
        let text = String::from_utf8_lossy(&pdf);
        assert!(text.starts_with("%PDF-") && text.contains("/FontFile2"), "{words}");
        close(number_after(&text, "/MediaBox [0 0 "), 3.3 * 72.0, 0.02);
    }
}

#[test]
fn a_png_has_three_hundred_pixels_to_the_inch() {
    let png = written(&Folder::with(UNBEATEN), "fit t.csv --width 76.2mm", "f.png");
    assert!(png.starts_with(b"\x89PNG"));
    close(f64::from(u32::from_be_bytes(png[16..20].try_into().unwrap())), 900.0, 1.0);
}

#[test]
fn text_in_a_column_is_at_least_seven_points() {
    for words in DRAWN {
        let svg = Folder::new().run(&format!("{words} --width 244pt --format svg")).out;
        let points = number_after(&svg, " width=\"");
        close(points, 244.0 * 72.0 / 72.27, 0.01);
        assert_eq!(svg.matches("font-size").count(), 1);
        assert!(
            number_after(&svg, "font-size=\"") * points / number_after(&svg, "viewBox=\"0 0 ")
                >= 7.0,
            "{words}"
        );
    }
}

#[test]
fn text_is_never_written_into_a_file_named_as_a_picture() {
    let folder = Folder::with(UNBEATEN);
    for words in [
        "table t.csv -o f.pdf",
        "simulate -o f.png",
        "simulate --truth f.pdf",
        "plan t.csv --budget 9 -o f.pdf",
        "power t.csv --gap 50 -o f.png",
        "pair data/matches.csv -o f.pdf",
        "report t.csv -o f.pdf",
        "fit t.csv --format csv -o f.pdf",
        "fit t.csv --save f.pdf",
        "replay arena data/rounds.csv --state f.png",
        "replay arena data/rounds.csv --export f.pdf",
        "replay arena data/rounds.csv --snapshots f.pdf",
    ] {
        folder.refuses(words, 2, &["error: "]);
        assert!(!folder.path("f.pdf").exists() && !folder.path("f.png").exists(), "{words}");
    }
}

#[test]
fn a_width_needs_a_unit_and_room_and_a_tall_picture_is_told() {
    let folder = Folder::with(UNBEATEN);
    folder.refuses("fit t.csv --width 3", 2, &["3.3in"]);
    for width in ["1in", "nanin", "1e9mm"] {
        folder.refuses(&format!("fit t.csv --width {width}"), 2, &["from 2in to 50in"]);
    }
    folder.csv("fit t.csv --width 3in").says(&["--width has no effect"]);
    let tall = "contrasts data/arena.csv --width 3in --format svg";
    folder.run(&format!("{tall} --blue protocol:researcher")).says(&["inches high"]);
    assert!(!folder.run(&format!("{tall} --against resampling")).err.contains("inches high"));
}

#[test]
fn a_title_can_be_set_or_emptied_and_names_only_what_is_drawn() {
    let folder = Folder::with(UNBEATEN);
    let svg = |words: &str| folder.run(&format!("{words} --format svg")).out;
    assert!(svg("fit t.csv --title a<b").contains(">a&lt;b</text>"));
    assert!(
        svg("fit t.csv").contains("Ratings from")
            && !svg("fit t.csv --title=").contains("Ratings from")
    );
    assert!(!svg("heatmap t.csv").contains("intervals"));
    assert!(!svg("intervals t.csv --replicates 50").contains("robust"));
}

#[test]
fn term_and_show_choose_rows_and_columns() {
    let folder = Folder::new();
    for verb in ["fit", "intervals", "contrasts", "ranks"] {
        let rows = folder
            .csv(&format!("{verb} data/arena.csv --term researcher,environment --replicates 50"))
            .rows();
        let mut terms: Vec<&str> = rows.iter().map(|row| &row["term"][..]).collect();
        terms.dedup();
        assert_eq!(terms, ["researcher", "environment"], "{verb}");
    }
    let shown = "fit data/arena.csv --term protocol --show games,se";
    assert!(folder.run(&format!("{shown} --format markdown")).out.contains("|  | games | se |\n"));
    assert!(folder.run(&format!("{shown} --format latex")).out.contains("\n & games & se \\\\\n"));
    folder.refuses("fit data/arena.csv --show gmaes", 2, &["did you mean \"games\""]);
    assert_eq!(folder.csv(shown).says(&["--show has no effect"]).rows()[0].len(), 16);
}

#[test]
fn a_caveat_goes_with_its_table_into_latex_and_markdown() {
    let folder = Folder::with(UNBEATEN);
    for flags in ["markdown", "latex", "latex --width 244pt --show elo"] {
        let text = folder.run(&format!("fit t.csv --format {flags}")).out;
        assert!(text.contains("Some results all went one way."), "{text}");
    }
    let failed = folder.run("safety t.csv --require 90% --format latex --width 3in").out;
    assert!(failed.contains("Failed: it is not shown") && failed.contains("one-sided"), "{failed}");
}

#[test]
fn a_heatmap_has_numbers_whole_names_and_a_key_for_its_marks() {
    let name = "a_protocol_whose_name_is_rather_long";
    let rows = format!("{name},x,13,7\n{name},y,9,11\nb,x,5,15\n");
    let folder = Folder::with(format!("protocol,attacker,blue_wins,red_wins\n{rows}"));
    let svg = folder.run("heatmap t.csv --width 244pt --format svg").out;
    assert!(svg.contains(">65</text>") && svg.contains("never played") && !svg.contains('…'));
}

#[test]
fn letters_that_the_font_lacks_get_a_warning() {
    let folder = Folder::with(UNBEATEN.replace("audit", "模型"));
    folder.run("fit t.csv -o f.pdf").says(&["font lacks"]);
    assert!(!folder.run("fit t.csv -o f.svg").err.contains("font lacks"));
}

#[test]
fn latex_sets_greek_and_warns_of_other_scripts() {
    let folder = Folder::with(UNBEATEN.replace("audit", "α").replace("defer", "жé"));
    let ran = folder.run("fit t.csv --format latex");
    assert!(ran.says(&["cannot set \"ж\""]).out.contains(r"$\alpha$ &"));
}

#[test]
fn a_figure_names_the_rows_that_a_caveat_concerns() {
    let folder = Folder::with("protocol,attacker,blue_wins,red_wins\np,x,7,3\np,y,5,5\nq,x,9,1\n");
    let svg = folder.run("safety t.csv --format svg").out;
    let lines = svg.lines().filter_map(|line| line.strip_suffix("</text>")?.rsplit('>').next());
    let text = Vec::from_iter(lines).join(" ");
    assert!(text.contains("met the same attackers. This concerns &quot;q&quot;."), "{svg}");
}
