//! The page's files, which are part of the binary.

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

/// The media type and the contents.
pub fn find(name: &str) -> Option<(&'static str, &'static str)> {
    let &(name, contents) = FILES.iter().find(|file| file.0 == name)?;
    let media_type = match name.rsplit('.').next()? {
        "css" => "text/css; charset=utf-8",
        "html" => "text/html; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Some((media_type, contents))
}
