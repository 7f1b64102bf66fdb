//! Lays out the named character references as a sorted table without pointers,
//! so that no program pays for relocating thousands of strings at start-up.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

fn main() {
    let mut references: Vec<_> =
        entities::ENTITIES.iter().map(|entity| (&entity.entity[1..], &entity.codepoints)).collect();
    references.sort_by_key(|&(name, _)| name);
    let mut table = format!("static NAMED: [([u8; NAME_LENGTH], [char; 2]); {}] = [\n", references.len());
    for (name, codepoints) in references {
        let (first, second) = match *codepoints {
            entities::Codepoints::Single(only) => (only, 0),
            entities::Codepoints::Double(first, second) => (first, second),
        };
        let padding = "\\0".repeat(32 - name.len());
        writeln!(table, "(*b\"{name}{padding}\", ['\\u{{{first:X}}}', '\\u{{{second:X}}}']),").unwrap();
    }
    fs::write(Path::new(&env::var("OUT_DIR").unwrap()).join("named_references.rs"), table + "];\n").unwrap();
    println!("cargo::rerun-if-changed=build.rs");
}
