//! Workbooks, archives, Parquet and Arrow. `tests/fixtures/binary/write.py` wrote the files.

use std::io::{Cursor, Read, Write};

use rand::RngExt;
use zip::CompressionMethod::{self, Deflated, Stored};
use zip::write::SimpleFileOptions;

use crate::support::*;

const HEADER: &str = "protocol,attacker,blue_wins,red_wins\n";
const P_ROWS: &str = "p,x,3,1\np,y,0,2\n";
const Q_ROWS: &str = "q,x,5,4\nq,y,7,6\n";
const SHEET: &str = "xl/worksheets/sheet1.xml";
const BOOK: &str = "xl/workbook.xml";
/// The formula in `twice` is twice `blue_wins`.
const USING_FORMULA: &str = "table t.xlsx --blue-wins twice --red-wins red_wins";

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(project(&format!("tests/fixtures/binary/{name}"))).unwrap()
}

fn csv(rows: &[&str]) -> Vec<u8> {
    format!("{HEADER}{}", rows.concat()).into()
}

/// What `table` gives for the same games in a CSV.
fn table_of(rows: &[&str]) -> String {
    Folder::with(csv(rows)).csv("table t.csv").out
}

fn all_games() -> String {
    table_of(&[P_ROWS, Q_ROWS])
}

fn holding(name: &str, bytes: impl AsRef<[u8]>) -> Folder {
    let folder = Folder::new();
    folder.write(name, bytes);
    folder
}

fn zip_by(method: CompressionMethod, members: &[(impl AsRef<str>, Vec<u8>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        let options = SimpleFileOptions::default().compression_method(method);
        zip.start_file(name.as_ref(), options).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn zip(members: &[(&str, Vec<u8>)]) -> Vec<u8> {
    zip_by(Deflated, members)
}

/// A workbook, uncompressed, in whose parts some texts are replaced: the part, the old, the new.
fn edited(name: &str, edits: &[(&str, &str, &str)]) -> Vec<u8> {
    let mut book = zip::ZipArchive::new(Cursor::new(fixture(name))).unwrap();
    let mut parts = Vec::new();
    for index in 0..book.len() {
        let mut part = book.by_index(index).unwrap();
        let name = part.name().unwrap().into_owned();
        let mut xml = String::new();
        part.read_to_string(&mut xml).unwrap();
        for (_, old, new) in edits.iter().filter(|(own, _, _)| *own == name) {
            assert!(xml.contains(old), "{old} is not in {xml}");
            xml = xml.replace(old, new);
        }
        parts.push((name, xml.into_bytes()));
    }
    zip_by(Stored, &parts)
}

fn with_changed(mut bytes: Vec<u8>, old: &[u8], new: &[u8]) -> Vec<u8> {
    let start = memchr::memmem::find(&bytes, old).unwrap();
    bytes[start..start + new.len()].copy_from_slice(new);
    bytes
}

#[test]
fn merged_cells_fill_their_range_however_far_it_reaches() {
    let vast = [
        (SHEET, "A4:A5", "A4:A1048576\"/><mergeCell ref=\"F1:XFD1048576"),
        (SHEET, "ref=\"A1:D5\"", "ref=\"A1:XFD1048576\""),
    ];
    for book in [fixture("merged.xlsx"), edited("merged.xlsx", &vast)] {
        assert_eq!(holding("t.xlsx", book).csv("table t.xlsx").out, all_games());
    }
    let overlapping = edited("merged.xlsx", &[(SHEET, "A2:A3", "A2:A4")]);
    holding("t.xlsx", overlapping).refuses("table t.xlsx", 1, &["overlap"]);
}

#[test]
fn a_formula_that_was_never_computed_is_an_error_only_when_used() {
    let manual = [(BOOK, "fullCalcOnLoad=\"1\"", "calcMode=\"manual\" calcOnSave=\"0\"")];
    for book in [
        fixture("formula_xlsxwriter.xlsx"),
        fixture("formula_openpyxl.xlsx"),
        edited("formula_xlsxwriter.xlsx", &manual),
    ] {
        let folder = holding("t.xlsx", book);
        folder.refuses(USING_FORMULA, 1, &["row 2: twice is a formula that was never computed"]);
        assert_eq!(folder.csv("table t.xlsx").out, all_games());
    }
}

#[test]
fn a_formula_is_read_once_it_has_a_result_even_of_zero() {
    let doubled = table_of(&["p,x,6,1\np,y,0,2\nq,x,10,4\nq,y,14,6\n"]);
    assert_eq!(holding("t.xlsx", fixture("formula_given.xlsx")).csv(USING_FORMULA).out, doubled);
    // As Excel saves a workbook in which every result is 0.
    let saved = [(BOOK, "calcId=\"124519\" fullCalcOnLoad=\"1\"", "calcId=\"191029\"")];
    let folder = holding("t.xlsx", edited("formula_xlsxwriter.xlsx", &saved));
    assert_eq!(folder.csv(USING_FORMULA).out, table_of(&["p,x,0,1\np,y,0,2\nq,x,0,4\nq,y,0,6\n"]));
}

#[test]
fn an_error_cell_is_an_error_only_when_used_and_until_it_is_mended() {
    let folder = holding("t.xlsx", fixture("sheets.xlsx"));
    assert_eq!(folder.csv("table t.xlsx --sheet games").out, all_games());
    for flags in ["--context cost --drop-missing", "--where cost!=1"] {
        folder.refuses(&format!("table t.xlsx {flags}"), 1, &["row 3: cost", "#DIV/0!", "mend"]);
    }
    folder.write("t.xlsx", edited("sheets.xlsx", &[(SHEET, "t=\"e\"><v>#DIV/0!", "><v>1")]));
    assert_eq!(
        folder.csv("table t.xlsx --sheet games --where cost!=1").out,
        table_of(&["p,x,3,1\n", Q_ROWS])
    );
}

#[test]
fn sheets_that_are_left_out_are_named_and_can_be_read() {
    let folder = holding("t.xlsx", fixture("sheets.xlsx"));
    folder.refuses("table t.xlsx", 1, &["\"day 2\" (hidden)\n", "--sheet \"day 2\""]);
    let ran = folder.csv("table t.xlsx --accept sheets_left_out");
    assert_eq!(ran.says(&["1 sheet with rows: \"notes\""]).out, all_games());
    assert!(!ran.err.contains("blank"));
    let follow = || Ran::of(folder.command("table t.xlsx --format csv --sheet").arg("day 2"));
    assert_eq!(follow().out, table_of(&["\"two\nlines\",x,8,9\n"]));
    assert!(!follow().says(&["\"games\""]).err.contains("--sheet"));

    let listed = "name=\"games\" sheetId=\"1\" state=\"visible\"";
    let hidden = listed.replace("visible", "veryHidden");
    folder.write("t.xlsx", edited("sheets.xlsx", &[(BOOK, listed, &hidden)]));
    folder.refuses("table t.xlsx", 1, &["hidden", "--sheet games"]);
    assert_eq!(folder.csv("table t.xlsx --sheet games").out, all_games());
}

#[test]
fn a_number_in_a_sheet_of_one_column_does_not_depend_on_decimal() {
    let cells = "<row><c t='str'><v>safe</v></c></row><row><c><v>0.125</v></c></row>";
    let alone = [
        (SHEET, "<sheetData>", &format!("<sheetData>{cells}</sheetData><!--")[..]),
        (SHEET, "</worksheet>", "--></worksheet>"),
    ];
    let folder = holding("protocol=p/attacker=x/t.xlsx", edited("merged.xlsx", &alone));
    assert_eq!(folder.csv("table . --decimal comma").number("p x", "safety"), 0.125);
}

#[test]
fn a_bad_checksum_is_an_error_that_names_the_member() {
    let book = with_changed(edited("merged.xlsx", &[]), b"<v>7<", b"<v>8<");
    holding("t.xlsx", book).refuses("table t.xlsx", 1, &["t.xlsx", "sheet1.xml", "checksum"]);
    let files = with_changed(zip_by(Stored, &[("a.csv", csv(&[P_ROWS]))]), b"x,3", b"x,4");
    holding("t.zip", files).refuses("table t.zip", 1, &["t.zip/a.csv", "checksum"]);
}

#[test]
fn a_zip_is_read_as_a_folder_without_its_litter() {
    let packed = zstd::encode_all(&csv(&[P_ROWS])[..], 0).unwrap();
    let members = [
        ("day1/", Vec::new()),
        ("day1/a.csv.zst", packed),
        ("day2\\more.zip", zip(&[("b.csv", csv(&[Q_ROWS]))])),
        ("__MACOSX/day1/._a.csv.zst", vec![0, 5, 22, 7]),
        (".DS_Store", vec![0]),
        ("README.txt", b"Games".into()),
    ];
    let folder = holding("t.zip", zip(&members));
    let ran = folder.csv("table t.zip");
    assert_eq!(
        ran.says(&["1 file with no games, or only copies: \"t.zip/README.txt\""]).out,
        all_games()
    );
    assert_eq!(folder.csv("table t.zip ./t.zip").says(&["named twice"]).out, all_games());
    folder.write("t.zip", zip(&[("day1/a.csv", csv(&[P_ROWS, "q,x,many,1\n"]))]));
    folder.refuses("table t.zip", 1, &["t.zip/day1/a.csv line 4"]);
}

#[test]
fn members_of_a_zip_have_a_file_and_folders_and_are_compared_like_files() {
    let members = [("day2/a.csv", csv(&[P_ROWS])), ("day10/b.csv", csv(&[P_ROWS]))];
    let folder = holding("t.zip", zip(&members));
    folder.write("week.csv.zip", zip(&[("c.csv", csv(&[Q_ROWS]))]));
    let ran = folder.csv("table t.zip --context file,folder.0");
    folder.refuses(
        "table t.zip",
        1,
        &["t.zip/day10/b.csv has the same content as t.zip/day2/a.csv"],
    );
    assert_eq!(ran.number("p x a day2", "games"), 4.0);
    assert_eq!(ran.number("p y b day10", "games"), 2.0);
    assert_eq!(folder.csv("table week.csv.zip --context file").number("q x week", "games"), 9.0);
    let latest = folder.csv("table t.zip --latest protocol,attacker --context file");
    assert!(latest.rows().iter().map(|row| &row["file"]).eq(["b", "b"]));
}

#[test]
fn a_zip_of_one_table_is_read_by_any_name_and_from_a_pipe() {
    let table = csv(&[P_ROWS, Q_ROWS]);
    for (name, member, bytes) in [
        ("t.csv.zip", "t.csv", table.clone()),
        ("t.zip", "t", table.clone()),
        ("t.xlsx.zip", "t.xlsx", fixture("merged.xlsx")),
    ] {
        let folder = holding(name, zip(&[(member, bytes)]));
        assert_eq!(folder.csv(&format!("table {name}")).out, all_games());
        assert_eq!(folder.csv("table .").out, all_games());
        let piped = std::fs::File::open(folder.path(name)).unwrap();
        assert_eq!(Ran::of(folder.command("table - --format csv").stdin(piped)).out, all_games());
    }
    let several = zip(&[("a.csv", csv(&[P_ROWS])), ("b.csv", csv(&[Q_ROWS]))]);
    let folder = holding("download", &several);
    folder.refuses("table download", 1, &["\"a.csv\" and \"b.csv\"", "ends in .zip"]);
    folder.write("download.zip", several);
    assert_eq!(folder.csv("table download.zip").out, all_games());
}

#[test]
fn a_zip_that_may_copy_the_tables_beside_it_is_read_only_when_named() {
    let folder = holding("runs/a.csv", csv(&[P_ROWS]));
    folder.write("runs/a.csv.zip", zip(&[("a.csv", csv(&[P_ROWS]))]));
    assert_eq!(folder.csv("table runs").says(&["a.csv.zip"]).out, table_of(&[P_ROWS]));
    std::fs::remove_file(folder.path("runs/a.csv.zip")).unwrap();
    folder.write("runs/old.zip", zip(&[("b.csv", csv(&[Q_ROWS]))]));
    folder.refuses("table runs", 1, &["old.zip", "input of its own"]);
    assert_eq!(folder.csv("table runs --accept files_ignored").out, table_of(&[P_ROWS]));
    let both = folder.csv("table runs runs/old.zip");
    assert_eq!(both.out, all_games());
    assert!(!both.err.contains("left out"));
}

#[test]
fn only_files_that_seem_to_hold_other_games_are_a_question() {
    let beside = |name: &str, bytes: Vec<u8>| {
        let folder = holding("runs/a.csv", csv(&[P_ROWS]));
        folder.write(&format!("runs/{name}"), bytes);
        folder
    };
    let harmless = [
        ("backup.zip", zip(&[("old/renamed.csv", csv(&[P_ROWS])), ("README", vec![1])])),
        ("figures.zip", zip(&[("plot.png", vec![1]), ("notes.txt", vec![2])])),
        ("a.csv.xz", vec![1]),
        ("notes.txt.bz2", vec![1]),
    ];
    for (name, bytes) in harmless {
        assert_eq!(beside(name, bytes).csv("table runs").says(&[name]).out, table_of(&[P_ROWS]));
    }
    let telling = [
        ("a.csv.zip", zip(&[("a.csv", csv(&[Q_ROWS]))])),
        ("both.zip", zip(&[("a.csv", csv(&[P_ROWS])), ("b.csv", csv(&[Q_ROWS]))])),
        ("b.csv.bz2", vec![1]),
        ("day2.tar.gz", vec![1]),
    ];
    for (name, bytes) in telling {
        beside(name, bytes).refuses("table runs", 1, &[name, "--accept files_ignored"]);
    }
}

/// A row of a sheet, of text and numbers.
fn sheet_row(row: usize, cells: &[&str]) -> String {
    let cell = |(value, column): (&&str, char)| match value.parse::<f64>() {
        Ok(_) => format!(r#"<c r="{column}{row}"><v>{value}</v></c>"#),
        Err(_) if value.is_empty() => String::new(),
        Err(_) => format!(r#"<c r="{column}{row}" t="inlineStr"><is><t>{value}</t></is></c>"#),
    };
    format!(r#"<row r="{row}">{}</row>"#, cells.iter().zip('A'..).map(cell).collect::<String>())
}

#[test]
fn a_last_row_is_dropped_only_if_it_is_named_and_sums_like_totals() {
    let ending_in = |cells: [&str; 4]| {
        let end = format!("{}</sheetData>", sheet_row(6, &cells));
        let book = edited("sheets.xlsx", &[(SHEET, "</sheetData>", &end)]);
        holding("t.xlsx", book).csv("table t.xlsx --sheet games")
    };
    assert_eq!(ending_in(["Total", "", "15", "13"]).says(&["totals"]).out, all_games());
    assert_eq!(ending_in(["all", "x", "15", "13"]).number("all x", "games"), 28.0);
    assert_eq!(ending_in(["all", "all", "4", "5"]).number("all", "games"), 9.0);
}

#[test]
fn a_sheet_with_no_header_is_a_question_if_its_rows_have_the_same_shape() {
    let with_notes = |cells: [&str; 4]| {
        let rows = format!("{}</sheetData>", sheet_row(2, &cells));
        let book = edited("sheets.xlsx", &[("xl/worksheets/sheet3.xml", "</sheetData>", &rows)]);
        holding("t.xlsx", book).run("table t.xlsx")
    };
    with_notes(["r", "z", "1", "2"]).says(&["2 sheets with the same columns"]);
    with_notes(["total", "28", "games", "so far"]).says(&["1 sheet with the same columns"]);
}

#[test]
fn zips_inside_too_many_others_are_refused_until_one_is_unpacked() {
    let mut nested = zip(&[("a.csv", csv(&[P_ROWS]))]);
    for _ in 0..3 {
        nested = zip(&[("in.zip", nested)]);
    }
    let folder = holding("t.zip", zip(&[("in.zip", nested.clone())]));
    folder.refuses("table t.zip", 1, &["inside 4 other zips", "unpack"]);
    folder.write("in.zip", nested);
    assert_eq!(folder.csv("table in.zip").out, table_of(&[P_ROWS]));
}

/// A file with one byte changed is read, or refused by name. Set `SWEEP` for more changes of each.
#[test]
fn no_changed_byte_makes_the_process_abort() {
    let changes = std::env::var("SWEEP").map_or(24, |changes| changes.parse().unwrap());
    let members = [("a.csv", csv(&[P_ROWS])), ("b.csv", csv(&[Q_ROWS]))];
    let mut files = vec![
        ("packed.xlsx", fixture("merged.xlsx")),
        ("plain.xlsx", edited("merged.xlsx", &[])),
        ("packed.zip", zip(&members)),
        ("plain.zip", zip_by(Stored, &members)),
    ];
    if cfg!(feature = "columnar") {
        for name in ["plain.parquet", "packed.parquet", "plain.arrow", "packed.arrow"] {
            files.push((name, fixture(name)));
        }
        files.extend(["plain.arrows", "packed.arrows"].map(|name| (name, fixture(name))));
    }
    let expected = all_games();
    let mut random = seeded(12);
    for (name, whole) in files {
        let folder = holding(name, &whole);
        let words = format!("table {name} --format csv");
        assert_eq!(folder.run(&words).out, expected, "{name}");
        for _ in 0..changes {
            let mut bytes = whole.clone();
            let place = random.random_range(0..bytes.len());
            bytes[place] ^= random.random_range(1..=u8::MAX);
            folder.write(name, &bytes);
            let ran = folder.run(&words);
            let change = format!("{name} with {} at {place}: {ran:?}", bytes[place]);
            assert!(matches!(ran.status, Some(0 | 1)) && !ran.err.contains("panic"), "{change}");
            // A zip has a checksum for each member, and names one that it leaves out.
            if ran.status == Some(0) && whole.starts_with(b"PK") {
                assert!(ran.out == expected || ran.err.contains("left out"), "{change}");
            }
        }
    }
}

#[cfg(feature = "columnar")]
mod columnar {
    use super::*;

    fn words(name: &str, flags: &str) -> String {
        format!("table tests/fixtures/binary/{name} {flags}")
    }

    #[test]
    fn unused_columns_may_have_any_type() {
        let folder = Folder::new();
        assert_eq!(folder.csv(&words("new_types.parquet", "")).out, all_games());
        for name in ["types.parquet", "types.arrow", "types.arrows"] {
            assert_eq!(folder.csv(&words(name, "")).out, all_games(), "{name}");
            // The last row's struct is null, whatever its field holds.
            let in_room = folder.csv(&words(name, "--where meta.room=b"));
            assert_eq!(in_room.out, table_of(&["q,x,5,4\n"]), "{name}");
            assert!(folder.csv(&words(name, "--context id")).out.contains(&"fe".repeat(16)));
            folder.refuses(&words(name, "--context half"), 1, &["column \"half\""]);
        }
        folder.refuses(&words("types.arrow", "--context runs"), 1, &["column \"runs\""]);
    }

    #[test]
    fn joined_files_are_refused_and_read_when_given_apart() {
        let twice = table_of(&[P_ROWS, Q_ROWS, P_ROWS, Q_ROWS]);
        for name in ["plain.arrows", "plain.arrow", "plain.parquet"] {
            let folder = holding(name, fixture(name).repeat(2));
            folder.refuses(&format!("table {name}"), 1, &[name, "an input of its own"]);
            folder.write(name, fixture(name));
            assert_eq!(folder.csv(&(words(name, name) + " --accept same_content")).out, twice);
        }
        let trailing = [fixture("plain.arrows"), vec![0]].concat();
        holding("t.arrows", trailing).refuses("table t.arrows", 1, &["after the end"]);
    }

    #[test]
    fn a_length_beyond_the_file_is_refused_before_memory_is_asked_for() {
        // Each frame of zstd follows the length that it unpacks to.
        let mut vast = fixture("packed.arrows");
        let frame = memchr::memmem::find(&vast, &[0x28, 0xb5, 0x2f, 0xfd]).unwrap();
        vast[frame - 8..frame].copy_from_slice(&(1u64 << 50).to_le_bytes());
        holding("t.arrows", vast).refuses("table t.arrows", 1, &["a length in it is damaged"]);
        // A list of five columns becomes one of two thousand million.
        let list = [0x19, 0xfc, 0xff, 0xff, 0xff, 0xff, 0x07];
        let vast = with_changed(fixture("plain.parquet"), &[0x19, 0x5c], &list);
        holding("t.parquet", vast).refuses("table t.parquet", 1, &["its footer is damaged"]);
    }

    #[test]
    fn a_parquet_page_is_held_to_its_checksum() {
        assert_eq!(Folder::new().csv(&words("checksums.parquet", "")).out, all_games());
        let changed = with_changed(fixture("checksums.parquet"), b"\x01\0\0\0q", b"\x01\0\0\0r");
        holding("t.parquet", changed).refuses("table t.parquet", 1, &["protocol", "checksum"]);
    }

    #[test]
    fn a_used_value_may_hold_64_mib_and_no_more() {
        let folder = Folder::new();
        assert_eq!(folder.csv(&words("limit.parquet", "--where note!=b")).out, all_games());
        let over = words("over_limit.parquet", "--where note!=b");
        folder.refuses(&over, 1, &["row 2: note is longer than the limit of 64 MiB"]);
        assert_eq!(folder.csv(&words("over_limit.parquet", "")).out, all_games());
    }

    fn saved_dataset() -> Vec<(String, Vec<u8>)> {
        let root = project("tests/fixtures/binary");
        let entries = walkdir::WalkDir::new(root.join("dataset")).into_iter().map(Result::unwrap);
        let member = |entry: walkdir::DirEntry| {
            let name = entry.path().strip_prefix(&root).unwrap().display().to_string();
            (name, std::fs::read(entry.path()).unwrap())
        };
        entries.filter(|entry| entry.file_type().is_file()).map(member).collect()
    }

    #[test]
    fn a_saved_dataset_is_the_shards_that_it_lists_with_its_labels_named() {
        let folder = holding("t.zip", zip_by(Deflated, &saved_dataset()));
        assert_eq!(folder.csv("table t.zip").out, all_games());
        for (name, bytes) in saved_dataset() {
            folder.write(&name, &bytes);
            folder.write(&name.replace("/test/", "/earlier/"), bytes);
        }
        folder.write("dataset/train/cache-1f2e.arrow", fixture("plain.arrows"));
        folder.write("dataset/train/data-00000-of-00001.arrow", fixture("plain.arrows"));
        let ran = folder.csv("table dataset");
        assert_eq!(ran.says(&["left out 3 files"]).out, all_games());
        assert_eq!(folder.csv("table dataset/test").out, table_of(&["q,y,7,6\n"]));
        std::fs::remove_file(folder.path("dataset/train/data-00001-of-00002.arrow")).unwrap();
        folder.refuses("table dataset", 1, &["data-00001-of-00002.arrow", "not there"]);
        std::fs::remove_dir_all(folder.path("dataset/train")).unwrap();
        folder.refuses("table dataset", 1, &["train/state.json", "not there"]);
    }

    #[test]
    fn an_unknown_class_label_is_missing() {
        let folder = Folder::new();
        folder.refuses(&words("unknown_label.parquet", ""), 1, &["row 3: protocol is empty"]);
        let known = folder.csv(&words("unknown_label.parquet", "--drop-missing"));
        assert_eq!(known.out, table_of(&[P_ROWS]));
    }
}
