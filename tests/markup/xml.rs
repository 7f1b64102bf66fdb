//! Reading XML.

use crate::support::{Outcome, Scratch, run};
use crate::text_of;

fn read(xml: impl AsRef<[u8]>) -> Outcome {
    run("soup2xml", &["--from=xml", "--lexical", "--omit-xml-declaration"], xml)
}

#[test]
fn xml_survives_pyx() {
    let xml = "<!DOCTYPE r SYSTEM \"r.dtd\">\n<?page a 1 html?><?_window?><!-- c --><r xmlns=\"u:a\" xmlns:B=\"u:b\" B:x=\"&#10;&#9;\\n &amp;#38;\">\
        <B:É xmlns=\"\"/><![CDATA[<a>\n]]><![CDATA[]]>&#13;\n\\<?pi d\n?></r><!--end-->\n";
    assert_eq!(read(xml).ok(), xml);
    for window in ["9M", "7"] {
        let pyx = run("pyx", &["--from=xml", "--window", window], xml).ok();
        assert_eq!(pyx.matches("\n?page").count(), 0);
        assert_eq!(run("pyx", &["--to=xml"], pyx).ok().split_once('\n').unwrap().1, xml);
    }
}

#[test]
fn the_internal_subset_is_applied() {
    let subset = "<!-- ]> --><!ENTITY a 'A&#38;#60;'><!ENTITY b '<i t=\"&a;\">&a;</i>'><!ATTLIST r d (x|y) 'x' e CDATA #IMPLIED f CDATA #FIXED '>'>";
    assert_eq!(
        read(format!("<!DOCTYPE r [{subset}]><r d='y'>&b;</r>")).ok(),
        "<!DOCTYPE r>\n<r d=\"y\" f=\">\"><i t=\"A&lt;\">A&lt;</i></r>\n"
    );
}

#[test]
fn entities_reach_no_file_and_cannot_explode() {
    let scratch = Scratch::new();
    let outcome =
        read(format!("<!DOCTYPE r [<!ENTITY e SYSTEM 'file://{}'>]><r>&e;</r>", scratch.file("secret", "hidden")));
    assert!(outcome.status == 1 && !outcome.text().contains("hidden") && outcome.stderr.contains("external entity"));

    let levels: String =
        (1..12).map(|level| format!("<!ENTITY e{level} '{}'>", format!("&e{};", level - 1).repeat(10))).collect();
    for document in [
        format!("<!DOCTYPE r [<!ENTITY e0 ''>{levels}]><r>&e11;</r>"),
        "<!DOCTYPE r [<!ENTITY e '&e;'>]><r a='&e;'/>".into(),
        "<!DOCTYPE r [<!ENTITY % p '&#37;p;&#37;p;'>%p;]><r/>".into(),
    ] {
        assert!(read(document).stderr.contains("expansion-limit"));
    }
}

#[test]
fn an_error_closes_the_open_elements_and_is_a_loss() {
    for bad in [
        "</b>",
        "<b c></b>",
        "<b c='1' c='2'/>",
        "<b c=\"\" c=\"\">",
        "<b c='<'/>",
        "<b c=\"<\">",
        "&",
        "&nbsp;",
        "&#0;",
        "<1/>",
        "<b",
        "",
        "<!--",
    ] {
        let outcome = read(format!("<r><a>kept{bad}"));
        assert_eq!((outcome.status, outcome.text()), (1, "<r><a>kept</a></r>\n"), "{bad}");
        assert!(outcome.stderr.starts_with("soup2xml: -:1:11: not well-formed XML"), "{}", outcome.stderr);
    }
    for bad in ["<r/><r/>", "<r/>text", ""] {
        assert_eq!((read(bad).status, &*text_of(read(bad).text())), (1, ""));
    }
    assert!(read(b"<r>\xE9</r>").stderr.contains("not UTF-8"));
}

#[test]
fn xhtml_is_xml_unless_it_is_ill_formed() {
    let convert = |page: &str| {
        run::<&str>("soup2xml", &[], format!("<?xml version='1.0'?>\n<!DOCTYPE html PUBLIC 'p' 's'>{page}")).ok()
    };
    assert!(convert("<html><title/><p>a&nbsp;</p></html>").contains("<title/><p>a\u{A0}</p>"));
    assert!(run::<&str>("soup2xml", &[], "<?xml version='1.0'?><div>a<br>b</div>").ok().contains("<div>a<br/>b</div>"));
    assert!(convert("<html><p>a<br>b").contains("<body><p>a<br/>b</p>"));
}

#[test]
fn the_declared_encoding_holds() {
    assert_eq!(read(b"<?xml version='1.0' encoding='ISO-8859-15'?><r>\xA4</r>").ok(), "<r>€</r>\n");
}

#[test]
fn the_spelling_of_a_tag_changes_nothing() {
    let subset = "<!DOCTYPE r [<!ENTITY e 'E'><!ATTLIST a d CDATA 'default'>]>";
    let usual = format!("{subset}<r><a b=\"1\" c=\"&e;\n&lt;\" p:q=\"\">x&amp;&lt;y&gt;&quot;\u{FEFF}</a><a/></r>");
    let unusual = format!("{subset}<r><a b='1' c = '&e; &#60;'\tp:q=''>x&#38;&#60;y>\"\u{FEFF}</a ><a /></r>");
    for window in (1..usual.len()).step_by(7) {
        let convert = |xml| run("soup2xml", &["--from=xml", "--window", &window.to_string()], xml).ok();
        assert_eq!(convert(&usual), convert(&unusual), "window {window}");
    }
    assert!(
        read(usual)
            .ok()
            .contains("c=\"E &lt;\" xmlns:p=\"urn:x-prefix:p\" p:q=\"\" d=\"default\">x&amp;&lt;y&gt;\"\u{FEFF}</a>")
    );
}

#[test]
fn a_parameter_entity_may_hold_declarations() {
    assert_eq!(text_of(&read("<!DOCTYPE r [<!ENTITY % p \"<!ENTITY p 'P'>\">%p;]><r>&p;</r>").ok()), "P");
}
