//! Refuses an output file whose name promises what the tool cannot write.

use std::path::PathBuf;

use clap::parser::ValueSource;
use clap::{ArgMatches, Command};

use crate::input::format_extension;

/// The extensions that name one of our formats, or a near one, and what `--to` calls it.
const FORMATS: &[(&str, &str)] = &[
    ("csv", "csv"),
    ("dot", "dot"),
    ("json", "json"),
    ("jsonl", "jsonl"),
    ("jsonld", "jsonld"),
    ("ndjson", "jsonl"),
    ("nq", "nq"),
    ("nt", "nt"),
    ("pyx", "pyx"),
    ("rdf", "rdfxml"),
    ("trig", "trig"),
    ("ttl", "ttl"),
];
const OTHER_COMPRESSIONS: &[&str] = &["7z", "br", "bz2", "lz4", "lzma", "xz", "zip"];

/// Says what is wrong with the extension of `-o`, unless `--to` has the last word.
pub(super) fn objection(command: &Command, matches: &ArgMatches) -> Option<String> {
    let extension = format_extension(matches.try_get_one::<PathBuf>("output").ok()??);
    if OTHER_COMPRESSIONS.contains(&&*extension) {
        return Some(format!("cannot write .{extension} files; use .gz or .zst to compress"));
    }
    let (_, format) = FORMATS.iter().find(|(known, _)| *known == extension)?;
    let flag = |name| command.get_arguments().find(|flag| flag.get_id() == name);
    let can_write = flag(*format).is_some()
        || flag("to").is_some_and(|to| {
            matches.value_source("to") == Some(ValueSource::CommandLine)
                || to.get_possible_values().iter().any(|value| value.get_name() == *format)
        });
    (!can_write).then(|| format!("cannot write .{extension} files; see --help for the formats"))
}
