//! The order of modules in ARCHITECTURE.md is the order of imports.

use std::fs;
use std::path::{Path, PathBuf};

use crate::in_project;

fn sources(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(Some(path.with_extension("rs")).filter(|file| file.exists())),
    }
}

#[test]
fn no_module_imports_one_below_it() {
    let document = fs::read_to_string(in_project("ARCHITECTURE.md")).unwrap();
    let cells = document.lines().filter_map(|line| line.strip_prefix("| `")?.split("` |").next());
    let modules: Vec<_> = cells.flat_map(|cell| cell.split("`, `")).collect();
    let library = fs::read_to_string(in_project("src/lib.rs")).unwrap();
    assert_eq!(
        modules.len(),
        library.lines().filter(|line| line.starts_with("mod ") || line.starts_with("pub mod ")).count()
    );

    let import = regex::Regex::new(r"(?m)^[^/\n]*\bcrate::(\w+|\{)").unwrap();
    for (rank, module) in modules.iter().enumerate() {
        for file in sources(&in_project(&format!("src/{module}"))) {
            for found in import.captures_iter(&fs::read_to_string(&file).unwrap()) {
                assert!(modules[..=rank].contains(&&found[1]), "{} imports {}", file.display(), &found[1]);
            }
        }
    }
}
