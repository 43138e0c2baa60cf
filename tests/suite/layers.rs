//! Imports go one way and platform code stays in one place, as `docs/architecture.md` says.

use std::fs;
use std::path::{Path, PathBuf};

/// A module may use those on earlier lines, and no others.
const LAYERS: &[&[&str]] = &[
    &["grid", "random"],
    &["platform", "time"],
    &["rules", "nn"],
    &["search", "record"],
    &["engine"],
    &["player", "train"],
    &["protocol", "referee", "review"],
    &["cli", "fuzz"],
];

fn sources(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| sources(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

#[test]
fn no_module_imports_from_its_own_layer_or_a_later_one() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let layer = |name: &str| {
        LAYERS.iter().position(|layer| layer.contains(&name)).unwrap_or_else(|| panic!("{name} has no layer"))
    };
    for file in sources(root.clone()) {
        let top = Path::new(file.strip_prefix(&root).unwrap().iter().next().unwrap());
        let module = top.file_stem().unwrap().to_str().unwrap();
        if ["lib", "main"].contains(&module) {
            continue;
        }
        for path in fs::read_to_string(&file).unwrap().split("crate::").skip(1) {
            let used = path.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
            assert!(used == module || layer(used) < layer(module), "{} uses {used}", file.display());
        }
    }
}

#[test]
fn only_the_platform_module_knows_the_operating_system() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let signs = ["(unix", "(windows)", "target_os", "target_family", "libc::", "std::os::"];
    let mut knowing = sources(root.clone());
    knowing.retain(|file| {
        let text = fs::read_to_string(file).unwrap();
        signs.iter().any(|sign| text.contains(sign))
    });
    assert!(!knowing.is_empty() && knowing.iter().all(|file| file.starts_with(root.join("platform"))), "{knowing:?}");
}
