//! The parser, the window, `soup2xml` and `pyx`, and the contract that all page tools share.

#[path = "../support/mod.rs"]
mod support;

mod archives;
mod contract;
mod dump;
mod encodings;
mod generate;
mod html5lib;
mod limits;
mod oracle;
mod pool;
mod properties;
mod pyx;
mod soup2xml;
mod xml;

/// Parses `xml` strictly, with namespaces.
#[track_caller]
fn parse(xml: &str) -> roxmltree::Document<'_> {
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    roxmltree::Document::parse_with_options(xml, options).unwrap_or_else(|error| panic!("{error} in {xml:.2000}"))
}

/// All the text in a well-formed document.
#[track_caller]
fn text_of(xml: &str) -> String {
    parse(xml).descendants().filter(|node| node.is_text()).filter_map(|node| node.text()).collect()
}

/// What `soup2xml` puts inside `body`.
#[track_caller]
fn body(flags: &[&str], html: impl AsRef<[u8]>) -> String {
    let xml = support::run("soup2xml", flags, html).ok();
    xml[xml.find("<body>").unwrap() + "<body>".len()..xml.rfind("</body>").unwrap()].to_owned()
}

/// The address and text of each page in a collection.
#[track_caller]
fn pages(xml: &str) -> Vec<(String, String)> {
    let text = |page: roxmltree::Node<'_, '_>| {
        page.descendants().filter(|node| node.is_text()).filter_map(|node| node.text()).collect()
    };
    let document = parse(xml);
    assert_eq!(document.root_element().tag_name().name(), "pages");
    document
        .root_element()
        .children()
        .filter(|node| node.is_element())
        .map(|page| (page.attribute("url").unwrap().into(), text(page)))
        .collect()
}
