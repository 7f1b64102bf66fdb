//! The RDF formats, and the names that they go by.

use clap::ValueEnum;

/// An RDF format. All can be written, and all but [`Format::Dot`] read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// Canonical N-Triples
    #[default]
    #[value(name = "nt", alias = "ntriples")]
    NTriples,
    /// Canonical N-Quads
    #[value(name = "nq", alias = "nquads")]
    NQuads,
    /// Turtle
    #[value(name = "ttl", alias = "turtle")]
    Turtle,
    /// TriG
    #[value(name = "trig")]
    TriG,
    /// RDF/XML
    #[value(name = "rdfxml")]
    RdfXml,
    /// A drawing for Graphviz
    #[value(name = "dot")]
    Dot,
}

impl Format {
    /// The format that an extension in lower case stands for.
    pub fn from_extension(extension: &str) -> Option<Self> {
        Some(match extension {
            "nt" | "ntriples" => Self::NTriples,
            "nq" | "nquads" => Self::NQuads,
            "ttl" | "turtle" | "n3" => Self::Turtle,
            "trig" => Self::TriG,
            "rdf" | "rdfs" | "rdfxml" | "owl" | "foaf" | "xml" => Self::RdfXml,
            "dot" | "gv" => Self::Dot,
            _ => return None,
        })
    }

    /// The format of a media type, which may have parameters.
    pub fn from_media_type(media_type: &str) -> Option<Self> {
        let essence = media_type.split(';').next()?.trim().to_ascii_lowercase();
        match essence.as_str() {
            "application/x-turtle" | "text/n3" => Some(Self::Turtle),
            "text/x-nquads" => Some(Self::NQuads),
            _ => Self::value_variants().iter().copied().find(|format| format.media_type() == essence),
        }
    }

    /// The registered media type.
    pub fn media_type(self) -> &'static str {
        match self {
            Self::NTriples => "application/n-triples",
            Self::NQuads => "application/n-quads",
            Self::Turtle => "text/turtle",
            Self::TriG => "application/trig",
            Self::RdfXml => "application/rdf+xml",
            Self::Dot => "text/vnd.graphviz",
        }
    }

    /// Whether the format says which graph a triple is in.
    pub fn has_graphs(self) -> bool {
        matches!(self, Self::NQuads | Self::TriG)
    }
}
