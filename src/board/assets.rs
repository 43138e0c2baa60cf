//! The page's files, which are part of the binary.
//!
//! A browser takes longer to fetch thirty small modules than to do all else for the first board, and users have no
//! JavaScript build. So the modules are served as one script, and the style sheets as one.

use std::sync::LazyLock;

use serde_json::Value;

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

static STYLE: LazyLock<String> = LazyLock::new(|| ["page.css", "board.css", "panels.css"].map(file).concat());

fn file(name: &str) -> &'static str {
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

/// The page, with its first views in a block of data. Nothing without a `<` can end that block.
pub fn page(views: &Value) -> String {
    let (before, after) = file("index.html").split_once("{}</script>").expect("the page has that block");
    format!("{before}{}</script>{after}", views.to_string().replace('<', "\\u003c"))
}

/// The media type and the contents.
pub fn find(name: &str) -> Option<(&'static str, &'static str)> {
    match name {
        "icon.svg" => Some(("image/svg+xml", file(name))),
        "all.css" => Some(("text/css; charset=utf-8", &STYLE)),
        "all.js" => Some(("text/javascript; charset=utf-8", &SCRIPT)),
        _ => None,
    }
}
