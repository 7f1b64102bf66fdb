//! The scutter: a crawler that follows RDF links.
