//! Which source file takes names from which, read from the source's tokens. Comments, strings
//! and `#[cfg(test)]` items are left out, and a re-export leads on to the file that defines the name.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The segments of a path such as `crate::model::Fit`.
type Path = Vec<String>;

#[derive(Default)]
struct Module {
    file: String,
    /// What each name that a `use` brings in stands for.
    imports: BTreeMap<String, Path>,
    /// Every path that is written in the module.
    paths: Vec<Path>,
}

/// `from` takes a name that `to` defines. Both are files below `src/`.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Import {
    pub from: String,
    pub to: String,
}

enum Target {
    Module(Path),
    /// Something that this module defines.
    Item(Path),
}

pub struct Crate<'a> {
    /// The text of a file below `src/`, if there is one.
    read: &'a dyn Fn(&str) -> Option<String>,
    modules: BTreeMap<Path, Module>,
}

fn is_punct(token: &TokenTree, wanted: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == wanted)
}

fn ends_item(token: &TokenTree) -> bool {
    is_punct(token, ';')
        || matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
}

fn joined(path: &[String], name: &str) -> Path {
    [path, &[name.to_owned()]].concat()
}

/// The path that `tokens` start with, and what follows it.
fn leading_path(mut tokens: &[TokenTree]) -> (Path, &[TokenTree]) {
    let mut path = Path::new();
    while let [TokenTree::Ident(name), rest @ ..] = tokens {
        path.push(name.to_string());
        match rest {
            [a, b, rest @ ..] if is_punct(a, ':') && is_punct(b, ':') => tokens = rest,
            _ => return (path, rest),
        }
    }
    (path, tokens)
}

impl Module {
    fn add_use_tree(&mut self, prefix: &[String], tokens: &[TokenTree]) {
        let (own, rest) = leading_path(tokens);
        let mut path = [prefix, &own].concat();
        if path.last().is_some_and(|last| last == "self") {
            path.pop();
        }
        let name = match rest {
            [TokenTree::Group(list)] => {
                let list: Vec<TokenTree> = list.stream().into_iter().collect();
                for tree in list.split(|token| is_punct(token, ',')) {
                    self.add_use_tree(&path, tree);
                }
                return;
            }
            [] if own.is_empty() => return,
            [] => path[path.len() - 1].clone(),
            [TokenTree::Ident(_as), alias] => alias.to_string(),
            _glob => return self.paths.push(joined(&path, "*")),
        };
        self.paths.push(path.clone());
        self.imports.insert(name, path);
    }
}

impl<'a> Crate<'a> {
    pub fn new(read: &'a dyn Fn(&str) -> Option<String>) -> Self {
        let mut source = Self { read, modules: BTreeMap::new() };
        source.add_file(&[], &["lib.rs".to_owned()]);
        source
    }

    fn add_file(&mut self, module: &[String], candidates: &[String]) {
        let found = candidates.iter().find_map(|file| Some((file, (self.read)(file)?)));
        let (file, text) = found.unwrap_or_else(|| panic!("none of {candidates:?} exists"));
        self.add_module(module, file.clone(), text.parse().unwrap());
    }

    fn add_module(&mut self, path: &[String], file: String, tokens: TokenStream) {
        let mut module = Module { file, ..Module::default() };
        self.scan(path, &mut module, tokens);
        self.modules.insert(path.to_vec(), module);
    }

    fn scan(&mut self, path: &[String], module: &mut Module, tokens: TokenStream) {
        use TokenTree::{Group, Ident, Punct};
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        let mut tokens = &tokens[..];
        while !tokens.is_empty() {
            tokens = match tokens {
                [Group(attribute), rest @ ..]
                    if attribute.to_string().replace(' ', "") == "[cfg(test)]" =>
                {
                    &rest[rest.iter().position(ends_item).map_or(rest.len(), |end| end + 1)..]
                }
                [Ident(word), Ident(name), body, rest @ ..] if word == "mod" => {
                    let child = joined(path, &name.to_string());
                    let stem = child.join("/");
                    match body {
                        Group(body) => self.add_module(&child, module.file.clone(), body.stream()),
                        _ => {
                            self.add_file(&child, &[format!("{stem}.rs"), format!("{stem}/mod.rs")])
                        }
                    }
                    rest
                }
                // Neither `use<'a>` nor a macro's `use $crate` brings a name into this module.
                [Ident(word), rest @ ..] if word == "use" && !matches!(rest[0], Punct(_)) => {
                    let end = rest.iter().position(|token| is_punct(token, ';')).unwrap();
                    module.add_use_tree(&[], &rest[..end]);
                    &rest[end..]
                }
                [Ident(_), ..] => {
                    let (written, rest) = leading_path(tokens);
                    module.paths.extend((written.len() > 1).then_some(written));
                    rest
                }
                [Group(group), rest @ ..] => {
                    self.scan(path, module, group.stream());
                    rest
                }
                _ => &tokens[1..],
            };
        }
    }

    /// What a path that is written in `module` leads to. A name that the module neither imports
    /// nor has as a child, such as another crate's, counts as its own.
    fn resolve(&self, module: &[String], path: &[String]) -> Target {
        let [name, rest @ ..] = path else { return Target::Module(module.to_vec()) };
        let child = joined(module, name);
        let is_child = self.modules.contains_key(&child);
        // `use holm::holm` names a function after its module, and `use row` exports a macro.
        let import = self.modules[module].imports.get(name).filter(|import| {
            if is_child { rest.is_empty() && import.len() > 1 } else { import[0] != *name }
        });
        match (&name[..], import) {
            ("crate", _) => self.resolve(&[], rest),
            ("super", _) => self.resolve(&module[..module.len() - 1], rest),
            ("self", _) => self.resolve(module, rest),
            (_, Some(import)) => match self.resolve(module, import) {
                Target::Module(found) => self.resolve(&found, rest),
                item => item,
            },
            _ if is_child => self.resolve(&child, rest),
            _ => Target::Item(module.to_vec()),
        }
    }

    fn each_import(
        &self,
        target: impl Fn(&[String], &[String]) -> Option<Path>,
    ) -> BTreeSet<Import> {
        let mut imports = BTreeSet::new();
        for (path, module) in &self.modules {
            for to in module.paths.iter().filter_map(|written| target(path, written)) {
                let to = self.modules[&to].file.clone();
                if to != module.file {
                    imports.insert(Import { from: module.file.clone(), to });
                }
            }
        }
        imports
    }

    /// Imports by the file that defines each name.
    pub fn definitions_used(&self) -> BTreeSet<Import> {
        self.each_import(|module, written| match self.resolve(module, written) {
            Target::Item(defining) => Some(defining),
            Target::Module(_) => None,
        })
    }

    /// Imports by the top module that a path goes through, whoever defines the name.
    pub fn top_modules_named(&self) -> BTreeSet<Import> {
        self.each_import(|module, written| {
            let start = written.iter().take_while(|&name| name == "crate" || name == "super");
            match self.resolve(module, written.get(..=start.count())?) {
                Target::Module(named) if named.len() == 1 => Some(named),
                _ => None,
            }
        })
    }
}
