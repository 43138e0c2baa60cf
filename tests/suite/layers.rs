//! The source keeps the shape that `docs/architecture.md` gives it: imports go one way, every choice by game is
//! exhaustive, and platform code stays in one place.

use std::fs;
use std::path::{Path, PathBuf};

use syn::visit::{self, Visit};
use syn::{BinOp, Expr, Item, Pat, UseTree};

/// For each of these folders: a module in it may use those on earlier lines, and no others.
const LAYERS: &[(&str, &[&[&str]])] = &[
    (
        "",
        &[
            &["grid", "random"],
            &["platform", "text", "time"],
            &["rules", "nn"],
            &["search", "record"],
            &["engine"],
            &["analyzer", "drawing", "train"],
            &["session"],
            &["protocol", "referee", "review"],
            &["board"],
            &["cli", "fuzz", "library"],
        ],
    ),
    (
        "engine",
        &[
            &["book", "catalogue", "evaluation", "level", "method", "tuning", "weights"],
            &["job"],
            &["go", "line", "othello"],
            &["net", "random", "textbook"],
            &["options"],
            &["registry"],
            &["bench"],
        ],
    ),
    (
        "engine/go",
        &[
            &["board"],
            &["mcts"],
            &["playout", "net"],
            &["life"],
            &["counting", "handicap", "study"],
            &["passing"],
            &["engines"],
        ],
    ),
];

/// A module, and what it may not use although that is in an earlier layer.
const BARRED: &[(&str, &str)] = &[
    ("search", "rules/go"),
    ("search", "rules/line"),
    ("search", "rules/othello"),
    ("analyzer", "record"),
    ("session", "engine/registry"),
    ("session", "engine/job/Job"),
    ("protocol", "engine/registry"),
    ("protocol", "engine/job/Job"),
    ("review", "engine/registry"),
    ("review", "engine/job/Job"),
    ("board", "engine/registry"),
    ("board", "engine/job/Job"),
    ("cli", "engine/registry"),
    ("cli", "engine/job/Job"),
];

/// The enums that gain a variant with a new game or rule.
const GAME_ENUMS: [&str; 5] = ["Family", "GameKind", "Variant", "Overline", "Board"];

type ModulePath = Vec<String>;

/// What the checks need of one file, apart from its tests.
#[derive(Default)]
struct Source {
    module: ModulePath,
    /// Every path that it imports or spells out, from the crate's root.
    used: Vec<ModulePath>,
    /// The places where a new game would fall into a default.
    defaults: Vec<&'static str>,
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

fn files(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

fn sources() -> Vec<Source> {
    let read = |file: PathBuf| {
        let name = file.strip_prefix(root()).unwrap().with_extension("");
        let module: ModulePath =
            name.iter().map(|part| part.to_str().unwrap().to_owned()).filter(|part| part != "mod").collect();
        let is_left_out = |part: &String| ["lib", "main", "tests", "testing", "properties"].contains(&part.as_str());
        (!module.iter().any(is_left_out)).then(|| Source::parse(module, &fs::read_to_string(file).unwrap()))
    };
    files(root()).into_iter().filter_map(read).collect()
}

impl Source {
    fn parse(module: ModulePath, text: &str) -> Source {
        let mut source = Source { module, ..Source::default() };
        source.visit_file(&syn::parse_file(text).unwrap());
        source
    }

    fn note(&mut self, path: &[String]) {
        let supers = path.iter().take_while(|part| *part == "super").count();
        self.used.push(match path[0].as_str() {
            "crate" => path[1..].to_vec(),
            _ => [&self.module[..self.module.len().saturating_sub(supers)], &path[supers..]].concat(),
        });
    }

    fn note_imports(&mut self, prefix: &[String], tree: &UseTree) {
        let with = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        match tree {
            UseTree::Path(path) => self.note_imports(&with(&path.ident), &path.tree),
            UseTree::Group(group) => group.items.iter().for_each(|tree| self.note_imports(prefix, tree)),
            UseTree::Name(name) => self.note(&with(&name.ident)),
            UseTree::Rename(rename) => self.note(&with(&rename.ident)),
            UseTree::Glob(_) => self.note(prefix),
        }
    }
}

fn is_game_variant(path: &syn::Path) -> bool {
    let mut names = path.segments.iter().rev().map(|segment| segment.ident.to_string());
    let is_variant = |name: String| name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
    names.next().is_some_and(is_variant) && names.next().is_some_and(|name| GAME_ENUMS.contains(&name.as_str()))
}

fn names_a_game(pattern: &Pat) -> bool {
    struct Finder(bool);
    impl Visit<'_> for Finder {
        fn visit_path(&mut self, path: &syn::Path) {
            self.0 |= is_game_variant(path);
        }
    }
    let mut finder = Finder(false);
    finder.visit_pat(pattern);
    finder.0
}

impl Visit<'_> for Source {
    fn visit_item(&mut self, item: &Item) {
        match item {
            Item::Mod(module) if module.ident == "tests" => {}
            Item::Use(import) => self.note_imports(&[], &import.tree),
            _ => visit::visit_item(self, item),
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.note(&path.segments.iter().map(|segment| segment.ident.to_string()).collect::<Vec<_>>());
        visit::visit_path(self, path);
    }

    fn visit_expr(&mut self, expression: &Expr) {
        let is_game = |side: &Expr| matches!(side, Expr::Path(side) if is_game_variant(&side.path));
        match expression {
            Expr::Match(choice) if choice.arms.iter().any(|arm| names_a_game(&arm.pat)) => {
                let has_default = choice.arms.iter().any(|arm| arm.guard.is_none() && !names_a_game(&arm.pat));
                self.defaults.extend(has_default.then_some("a default arm"));
            }
            Expr::Let(test) if names_a_game(&test.pat) => self.defaults.push("if let"),
            Expr::Binary(test) if matches!(test.op, BinOp::Eq(_) | BinOp::Ne(_)) => {
                self.defaults.extend((is_game(&test.left) || is_game(&test.right)).then_some("a comparison"));
            }
            _ => {}
        }
        visit::visit_expr(self, expression);
    }

    fn visit_local(&mut self, binding: &syn::Local) {
        self.defaults.extend(names_a_game(&binding.pat).then_some("let else"));
        visit::visit_local(self, binding);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let text = call.tokens.to_string();
        if call.path.is_ident("matches") && GAME_ENUMS.iter().any(|name| text.contains(&format!("{name} ::"))) {
            self.defaults.push("matches!");
        } else if let Ok(arguments) = syn::parse_str::<Expr>(&format!("({text})")) {
            self.visit_expr(&arguments);
        }
    }
}

/// The name under a folder that a path goes through, if it does.
fn child<'a>(folder: &str, path: &'a [String]) -> Option<&'a str> {
    let folder: Vec<&str> = folder.split_terminator('/').collect();
    path.get(folder.len()).filter(|_| path[..folder.len()] == folder[..]).map(String::as_str)
}

/// Follows a path through the exports of `engine`, `engine/go` and their like to the module that defines it.
fn resolved(path: &[String], sources: &[Source]) -> ModulePath {
    let export = sources.iter().filter(|source| path.starts_with(&source.module)).find_map(|source| {
        let name = path.get(source.module.len()).filter(|name| name.starts_with(char::is_uppercase))?;
        let is_inside = |used: &&ModulePath| {
            let defining = &used[..used.len().min(source.module.len() + 1)];
            used.len() == source.module.len() + 2 && sources.iter().any(|source| source.module == defining)
        };
        source.used.iter().filter(is_inside).find(|used| used.starts_with(&source.module) && used.last() == Some(name))
    });
    export.map_or(path.to_vec(), Vec::clone)
}

/// Each import of `source` that goes the wrong way.
fn wrong_imports(source: &Source, sources: &[Source]) -> Vec<String> {
    let is_wrong = |used: &ModulePath| {
        let goes_up = LAYERS.iter().any(|&(folder, layers)| {
            let Some((own, other)) = child(folder, &source.module).zip(child(folder, used)) else { return false };
            let layer = |name: &str| layers.iter().position(|layer| layer.contains(&name));
            let own_layer = layer(own).unwrap_or_else(|| panic!("{folder}/{own} has no layer"));
            other != own && layer(other).is_some_and(|other_layer| other_layer >= own_layer)
        });
        let starts_with = |barred: &str| format!("{}/", used.join("/")).starts_with(&format!("{barred}/"));
        goes_up || BARRED.iter().any(|&(module, barred)| source.module[0] == module && starts_with(barred))
    };
    let foreign = source.used.iter().filter(|used| !used.starts_with(&source.module));
    let wrong = foreign.map(|used| resolved(used, sources)).filter(is_wrong);
    wrong.map(|used| format!("{} uses {}", source.module.join("/"), used.join("/"))).collect()
}

#[test]
fn no_module_imports_from_its_own_layer_or_a_later_one() {
    let sources = sources();
    let wrong: Vec<String> = sources.iter().flat_map(|source| wrong_imports(source, &sources)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");

    for (module, text) in [
        ("rules/game", "use crate::{grid::Move, search::Limits};"),
        ("search/prove", "use crate::rules::go::Board;"),
        ("engine/othello", "use super::{Job, Options};"),
        ("engine/line/root", "fn f() { crate::engine::othello::g() }"),
        ("engine/go/net/puct", "use super::super::NetEngine;"),
        ("protocol/nboard", "use crate::engine::Job;"),
    ] {
        let source = Source::parse(module.split('/').map(str::to_owned).collect(), text);
        assert_eq!(wrong_imports(&source, &sources).len(), 1, "{module}: {text}");
    }
}

#[test]
fn no_choice_by_game_has_a_default() {
    let found = sources().into_iter().filter(|source| !source.defaults.is_empty());
    let found: Vec<String> =
        found.map(|source| format!("{}: {:?}", source.module.join("/"), source.defaults)).collect();
    assert!(found.is_empty(), "{found:#?}");

    for body in [
        "match x { Family::Othello => 1, _ => 2 }",
        "match x { Variant::Renju => 1, other => 2 }",
        "match (x, y) { (Board::Go(_), true) => 1, (_, false) => 2 }",
        "if let Board::Go(board) = x {}",
        "let rules::Board::Go(board) = x else { return };",
        "ensure!(x != GameKind::Go, \"no\")",
        "matches!(x, GameKind::Go)",
    ] {
        assert_eq!(Source::parse(Vec::new(), &format!("fn f() {{ {body} }}")).defaults.len(), 1, "{body}");
    }
}

#[test]
fn only_the_platform_module_knows_the_operating_system_and_the_processor() {
    let signs = ["(unix", "(windows)", "target_os", "target_family", "libc::", "std::os::", "feature_detected"];
    let mut knowing = files(root());
    knowing.retain(|file| {
        let text = fs::read_to_string(file).unwrap();
        signs.iter().any(|sign| text.contains(sign))
    });
    assert!(!knowing.is_empty() && knowing.iter().all(|file| file.starts_with(root().join("platform"))), "{knowing:?}");
}
