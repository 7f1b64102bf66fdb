//! Adds a rule and its fix to the built-in ones, and mends the page on standard input.
//!
//!     echo '<meta itemprop="price" value="9.50">' | cargo run --example custom_rule

use std::io::{self, Read};

use soupline::input::RawPage;
use soupline::report::Report;
use soupline::tree::Tag;
use soupline::validate::{Element, Rule, Validator};

struct MetaValue;

impl Rule for MetaValue {
    fn name(&self) -> &'static str {
        "meta-value-misuse"
    }

    fn check(&self, element: &Element<'_>) -> Option<String> {
        let is_misused = element.node().is(Tag::Meta) && element.attribute("content").is_none();
        element.attribute("value").filter(|_| is_misused).map(|value| format!("value={value:?} should be content"))
    }
}

fn main() -> io::Result<()> {
    let mut validator = Validator::default();
    validator.add_rule(MetaValue, |element: &mut Element<'_>| element.rename_attribute("value", "content"));

    let (mut page, mut report) = (Vec::new(), Report::default());
    io::stdin().read_to_end(&mut page)?;
    validator.fix(RawPage::html(&page, None), &mut io::stdout(), &mut report)?;
    for (class, rule, count) in report.tally() {
        eprintln!("{}: {count} {rule}", class.name());
    }
    Ok(())
}
