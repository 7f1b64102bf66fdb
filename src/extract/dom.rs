//! The element tree itself as RDF.
