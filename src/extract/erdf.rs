//! Embedded RDF.
