//! The HTML parser: the WHATWG algorithm with scripting off, building into a window.

mod builder;
pub(crate) mod encoding;
mod references;
mod tokenizer;

pub(crate) use builder::HtmlParser;
pub(crate) use references::named_reference;
pub use references::{Context, decode_references};

/// Departures from the standard that TagSoup's users can ask for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dialect {
    /// Parse the content of `script` and `style` as markup.
    pub markup_in_scripts: bool,
    /// Do not reopen formatting elements that were closed by force.
    pub no_reopening: bool,
}
