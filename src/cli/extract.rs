//! What the extracting tools share on the command line.
