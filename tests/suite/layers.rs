//! The layers of the source import one way.

use std::collections::BTreeMap;

use petgraph::algo::tarjan_scc;
use petgraph::graph::DiGraph;

use crate::support::imports::{Crate, Import};
use crate::support::project;

/// Each may import from itself and from those before it.
const LAYERS: &[&[&str]] = &[
    &["message"],
    &["examples", "scale", "limits", "interrupt", "progress", "shared", "ledger", "vectorised"],
    &["stats"],
    &["data"],
    &["audit"],
    &["formats"],
    &["shape"],
    &["read"],
    &["solve"],
    &["model"],
    &["infer"],
    &["observed"],
    &["plan"],
    &["online"],
    &["store"],
    &["replay"],
    &["render"],
    &["options"],
    &["verbs"],
    &["cli"],
    &["python", "generated"],
    &["lib", "allocator"],
];

fn layer(file: &str) -> usize {
    let folder = file.split(['/', '.']).next().unwrap();
    let found = LAYERS.iter().position(|layer| layer.contains(&folder));
    found.unwrap_or_else(|| panic!("{folder} has no place among the layers"))
}

fn imports_from_below(source: &Crate) -> Vec<String> {
    let mut imports = source.definitions_used();
    imports.extend(source.top_modules_named());
    let wrong = imports.iter().filter(|import| layer(&import.to) > layer(&import.from));
    wrong.map(|Import { from, to }| format!("{from} imports {to}")).collect()
}

/// Each set of files that all reach one another, as the imports among them.
fn circles(source: &Crate) -> Vec<String> {
    let imports = source.definitions_used();
    let mut graph = DiGraph::<&str, ()>::new();
    let mut nodes = BTreeMap::new();
    for Import { from, to } in &imports {
        let [from, to] =
            [from, to].map(|file| *nodes.entry(file).or_insert_with(|| graph.add_node(file)));
        graph.add_edge(from, to, ());
    }
    let mut circles = Vec::new();
    for members in tarjan_scc(&graph).into_iter().filter(|members| members.len() > 1) {
        let is_member = |file: &String| members.contains(&nodes[file]);
        let within =
            imports.iter().filter(|import| is_member(&import.from) && is_member(&import.to));
        let arrows: Vec<String> =
            within.map(|Import { from, to }| format!("{from} > {to}")).collect();
        circles.push(arrows.join(", "));
    }
    circles
}

fn in_project(check: fn(&Crate) -> Vec<String>) -> Vec<String> {
    check(&Crate::new(&|file| std::fs::read_to_string(project("src").join(file)).ok()))
}

fn in_files(files: &[(&str, &str)], check: fn(&Crate) -> Vec<String>) -> Vec<String> {
    let files: BTreeMap<&str, &str> = files.iter().copied().collect();
    check(&Crate::new(&|file| files.get(file).map(|&text| text.to_owned())))
}

#[test]
fn no_folder_imports_from_one_below_it() {
    let found = in_project(imports_from_below);
    assert!(found.is_empty(), "\n{}", found.join("\n"));
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let found = in_project(circles);
    assert!(found.is_empty(), "\n{}", found.join("\n\n"));
}

#[test]
fn a_circle_is_found_through_re_exports_aliases_and_inline_paths() {
    let files = [
        ("lib.rs", "mod data; pub use data::C;"),
        ("data/mod.rs", "mod a; mod b; mod c; pub use a::A; pub use {b::B as Renamed, c::C};"),
        ("data/a.rs", "use super::{Renamed}; pub struct A(Renamed);"),
        ("data/b.rs", "pub struct B(Box<crate::C>);"),
        ("data/c.rs", "use crate::data::{self as up}; pub struct C(up::A);"),
    ];
    let expected = "data/a.rs > data/b.rs, data/b.rs > data/c.rs, data/c.rs > data/a.rs";
    assert_eq!(in_files(&files, circles), [expected]);
}

#[test]
fn a_mod_file_that_holds_what_its_child_needs_is_a_circle() {
    let files = [
        ("lib.rs", "mod data;"),
        ("data/mod.rs", "mod a; pub use a::A; pub struct Shared;"),
        ("data/a.rs", "use super::Shared; pub struct A(Shared);"),
    ];
    assert_eq!(in_files(&files, circles), ["data/a.rs > data/mod.rs, data/mod.rs > data/a.rs"]);
}

#[test]
fn imports_from_below_count_in_code_and_not_in_tests_comments_or_strings() {
    let harmless = r#"
        /// [`crate::render::Table`]
        pub const NAME: &str = "crate::render::Table";
        #[cfg(test)]
        mod tests { use crate::render::Table; }
    "#;
    let found = |data: &str| {
        let render = "pub use crate::scale::quoted; pub struct Table(crate::data::NAME);";
        let files = [
            ("lib.rs", "mod data; mod render; mod scale; pub use render::Table;"),
            ("data.rs", data),
            ("render.rs", render),
            ("scale.rs", "pub fn quoted() {}"),
        ];
        in_files(&files, imports_from_below)
    };
    assert!(found(harmless).is_empty());
    for wrong in ["use crate::Table;", "fn f() { g!(crate::render::quoted()) }"] {
        assert_eq!(found(&format!("{harmless} {wrong}")), ["data.rs imports render.rs"]);
    }
}
