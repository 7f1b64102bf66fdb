//! The formats of results.

use std::sync::LazyLock;

use clap::ValueEnum;
use clap::builder::PossibleValue;

use crate::rdf::Format;

/// How an answer is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ResultFormat {
    /// SPARQL 1.1 TSV.
    #[default]
    Tsv,
    /// SPARQL 1.1 CSV.
    Csv,
    /// SPARQL 1.1 JSON.
    Json,
    /// SPARQL XML.
    Xml,
    /// Aligned columns, for a person.
    Table,
    /// Bare values between tabs, with no header.
    Text,
    /// A graph, for CONSTRUCT and DESCRIBE.
    Rdf(Format),
}

/// What becomes of a CSV cell that a spreadsheet would take for a formula.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CsvCells {
    /// It gets an apostrophe in front, and is counted.
    #[default]
    Guarded,
    /// It is written as the standard says.
    Raw,
}

impl ResultFormat {
    /// The format that an extension in lower case stands for; `xml` depends on whether a graph is written.
    pub(crate) fn from_extension(extension: &str, is_graph: bool) -> Option<Self> {
        Some(match extension {
            "tsv" => Self::Tsv,
            "csv" => Self::Csv,
            "json" | "srj" => Self::Json,
            "xml" if is_graph => Self::Rdf(Format::RdfXml),
            "xml" | "srx" => Self::Xml,
            "txt" if !is_graph => Self::Text,
            _ => Self::Rdf(Format::from_extension(extension)?),
        })
    }

    /// The registered media type.
    pub fn media_type(self) -> &'static str {
        match self {
            Self::Tsv => "text/tab-separated-values",
            Self::Csv => "text/csv",
            Self::Json => "application/sparql-results+json",
            Self::Xml => "application/sparql-results+xml",
            Self::Table | Self::Text => "text/plain",
            Self::Rdf(format) => format.media_type(),
        }
    }
}

impl ValueEnum for ResultFormat {
    fn value_variants<'a>() -> &'a [Self] {
        use ResultFormat::{Csv, Json, Rdf, Table, Text, Tsv, Xml};
        static ALL: LazyLock<Vec<ResultFormat>> = LazyLock::new(|| {
            [Tsv, Csv, Json, Xml, Table, Text]
                .into_iter()
                .chain(Format::value_variants().iter().copied().map(Rdf))
                .collect()
        });
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let (name, help) = match self {
            Self::Tsv => ("tsv", "SPARQL TSV: terms as in Turtle"),
            Self::Csv => ("csv", "SPARQL CSV: bare values"),
            Self::Json => ("json", "SPARQL JSON"),
            Self::Xml => ("xml", "SPARQL XML"),
            Self::Table => ("table", "Aligned columns"),
            Self::Text => ("text", "Bare values between tabs, with no header, and \\t \\r \\n \\\\ escaped"),
            Self::Rdf(format) => return format.to_possible_value(),
        };
        Some(PossibleValue::new(name).help(help))
    }
}
