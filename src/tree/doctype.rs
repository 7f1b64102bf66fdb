//! The doctype, and the way that XML and PYX spell it.

use std::fmt;

/// The parts of a doctype.
#[derive(Clone, Copy, Debug, Default)]
pub struct Doctype<'w> {
    /// The name of the root element.
    pub name: &'w str,
    /// The public identifier.
    pub public_id: Option<&'w str>,
    /// The system identifier.
    pub system_id: Option<&'w str>,
}

impl<'w> Doctype<'w> {
    /// Reads what follows `<!DOCTYPE`, leniently. Also returns what follows the identifiers.
    pub(crate) fn parse(text: &'w str, ends_name: impl Fn(char) -> bool) -> (Self, &'w str) {
        fn quoted<'t>(text: &mut &'t str) -> Option<&'t str> {
            let start = text.trim_ascii_start();
            let quote = start.chars().next().filter(|quote| matches!(quote, '"' | '\''))?;
            let (literal, rest) = start[1..].split_once(quote)?;
            *text = rest;
            Some(literal)
        }
        let text = text.trim_ascii_start();
        let (name, rest) = text.split_at(text.find(ends_name).unwrap_or(text.len()));
        let (mut doctype, mut rest) = (Self { name, ..Self::default() }, rest.trim_ascii_start());
        if let Some((keyword @ ("PUBLIC" | "SYSTEM"), identifiers)) = rest.split_at_checked("PUBLIC".len()) {
            rest = identifiers;
            doctype.public_id = if keyword == "PUBLIC" { quoted(&mut rest) } else { None };
            doctype.system_id = quoted(&mut rest);
        }
        (doctype, rest.trim_ascii_start())
    }
}

/// What follows `<!DOCTYPE `.
impl fmt::Display for Doctype<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)?;
        f.write_str(self.public_id.and(Some(" PUBLIC")).or(self.system_id.and(Some(" SYSTEM"))).unwrap_or_default())?;
        for id in self.public_id.iter().chain(&self.system_id) {
            let quote = if id.contains('"') { '\'' } else { '"' };
            write!(f, " {quote}{id}{quote}")?;
        }
        Ok(())
    }
}
