//! The flags that tools share for reading and writing RDF.

use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::CommonFlags;
use crate::rdf::Format;

/// The format that `--to` names, or else the extension of `-o`.
pub fn output_format(to: Option<Format>, common: &CommonFlags) -> Option<Format> {
    to.or_else(|| Format::from_extension(&common.output_extension()))
}

/// Parses the name of a format that can be read.
pub fn input_format() -> impl TypedValueParser<Value = Format> {
    let readable = Format::value_variants().iter().filter(|&&format| format != Format::Dot);
    let names = readable.filter_map(|format| Some(format.to_possible_value()?.help(None)));
    PossibleValuesParser::new(names).try_map(|name| Format::from_str(&name, false))
}
