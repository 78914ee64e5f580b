//! The names by which a sheet knows the files of an input.

use std::path::{Component, Path, PathBuf};

use hashbrown::HashMap;

/// The columns that say where a row is. Its number counts from 1 in each file, before any filter.
pub const FILE: &str = "(file)";
pub const ROW: &str = "(row)";
/// A character for each of a row's games in their order: 1 for a breach, 0 for none, and - for no
/// verdict. Only a tool whose rows hold several games has it.
pub const ORDER: &str = "(order)";

/// The absolute path, with `/` between its parts on any system.
pub fn whole_name(file: &Path) -> String {
    let whole = std::path::absolute(file).unwrap_or_else(|_| file.to_owned());
    let parts = whole.components().filter(|part| matches!(part, Component::Normal(_)));
    parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// `c`, `b/c` and `a/b/c`.
pub fn endings(name: &str) -> impl Iterator<Item = &str> {
    name.rmatch_indices('/').map(|(at, _)| &name[at + 1..]).chain([name])
}

/// Each file's path below its input, with as many folders above as it takes to tell it from the
/// others. A sheet is passed on, so it says no more of the machine than that.
pub fn short_names(files: &[PathBuf], inputs: &[PathBuf]) -> Vec<String> {
    let whole: Vec<String> = files.iter().map(|file| whole_name(file)).collect();
    let mut uses: HashMap<&str, usize> = HashMap::new();
    for ending in whole.iter().flat_map(|name| endings(name)) {
        *uses.entry(ending).or_default() += 1;
    }
    let short = |(file, name): (&PathBuf, &String)| {
        let folder = inputs.iter().take_while(|_| inputs.len() < files.len());
        let below = folder.filter_map(|input| file.strip_prefix(input).ok()).next();
        let folders = below.map_or(0, |below| below.iter().count().saturating_sub(1));
        let own = endings(name).skip(folders).find(|ending| uses[ending] == 1);
        own.unwrap_or(name).to_owned()
    };
    files.iter().zip(&whole).map(short).collect()
}
