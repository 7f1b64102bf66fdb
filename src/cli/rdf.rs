//! The flags that tools share for reading and writing RDF.
