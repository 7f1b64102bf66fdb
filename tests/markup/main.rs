//! The parser, the window, `soup2xml` and `pyx`.

#[path = "../support/mod.rs"]
mod support;

mod dump;
mod generate;
mod html5lib;
mod oracle;
