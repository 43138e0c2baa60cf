//! The page's files, which are part of the binary.
//!
//! A browser takes longer to fetch thirty small modules than to do all else for the first board, and users have no
//! JavaScript build. So the page is served whole: with its modules as one script, its style sheets, and its first views.

use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use sha2::{Digest, Sha256};

macro_rules! embedded {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../page/", $name)))),*]
    };
}

/// A test holds this list to the folder.
pub const FILES: &[(&str, &str)] = embedded![
    "board.css",
    "board.js",
    "connection.js",
    "dom.js",
    "games.js",
    "graph.js",
    "grid.js",
    "icon.svg",
    "index.html",
    "keys.js",
    "learn.js",
    "lesson.js",
    "listing.js",
    "main.js",
    "mistakes.js",
    "moves.js",
    "narration.js",
    "new-game.js",
    "page.css",
    "panels.css",
    "play.js",
    "preview.js",
    "record.js",
    "scene.js",
    "search-steps.js",
    "search-tree.js",
    "setup.js",
    "sources.js",
    "state.js",
    "stones.js",
    "study.js",
    "variations.js",
    "words.js",
];

static SCRIPT: LazyLock<String> = LazyLock::new(|| {
    let mut script = String::new();
    link("main.js", &mut Vec::new(), &mut script);
    script
});

/// Browsers hash it with line feeds, whatever a checkout has made of them.
static STYLE: LazyLock<String> =
    LazyLock::new(|| ["page.css", "board.css", "panels.css"].map(file).concat().replace("\r\n", "\n"));

/// The part of a content security policy that allows just that script and that style.
pub static SOURCES: LazyLock<String> = LazyLock::new(|| {
    let [script, style] = [&SCRIPT, &STYLE].map(|text| BASE64_STANDARD.encode(Sha256::digest(text.as_bytes())));
    format!("script-src 'sha256-{script}'; style-src 'sha256-{style}'")
});

pub fn file(name: &str) -> &'static str {
    FILES.iter().find(|file| file.0 == name).unwrap_or_else(|| panic!("the page has no file {name}")).1
}

/// Adds a module to the script, after those that it imports, as a function that returns its exports. The page keeps to
/// what this needs: imports are by name and on one line, exports are declarations, and there is no cycle.
fn link(name: &'static str, linked: &mut Vec<&'static str>, script: &mut String) {
    if linked.contains(&name) {
        return;
    }
    linked.push(name);
    let variable = |name: &str| name.replace(['-', '.'], "_");
    let (mut body, mut exports) = (String::new(), Vec::new());
    for line in file(name).lines() {
        let import = line.strip_prefix("import ").and_then(|rest| rest.strip_suffix("\";")?.split_once(" from \"./"));
        if let Some((names, module)) = import {
            link(module, linked, script);
            body += &format!("const {names} = {};", variable(module));
        } else if let Some(declaration) = line.strip_prefix("export ") {
            exports.extend(declaration.split([' ', '(']).find(|word| !["async", "const", "function"].contains(word)));
            body += declaration;
        } else {
            body += line;
        }
        body.push('\n');
    }
    *script += &format!("const {} = (() => {{\n{body}return {{ {} }};\n}})();\n", variable(name), exports.join(", "));
}

/// The views go into a block of data, which nothing without a `<` can end.
pub fn page(views: &Value) -> String {
    let data = views.to_string().replace('<', "\\u003c");
    let parts = [("<style>", &*STYLE), (r#"<script type="module">"#, &*SCRIPT), (r#"type="application/json">"#, &data)];
    let fill = |page: String, (tag, text): (&str, &String)| page.replacen(tag, &format!("{tag}{text}"), 1);
    parts.into_iter().fold(file("index.html").to_owned(), fill)
}
