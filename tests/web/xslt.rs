//! Stylesheets, which run on libxslt.

use std::path::Path;

use crate::grddl::{DATA_VIEW, apply, profile_page};
use crate::rdf::assert_graph;
use crate::server::{HTML, Reply, Server, TURTLE};
use crate::support::{Outcome, Scratch};
use crate::{assert_holds, assert_lost, run, run_with};

pub const XML: &str = "application/xml";

/// A stylesheet with these top-level elements, which says that the page has `value` for `urn:NAME`.
pub fn stylesheet(top: &str, name: &str, value: &str) -> String {
    format!(
        "<x:stylesheet version='1.0' xmlns:x='http://www.w3.org/1999/XSL/Transform' xmlns:u='urn:' \
         xmlns:h='http://www.w3.org/1999/xhtml' xmlns:r='http://www.w3.org/1999/02/22-rdf-syntax-ns#' \
         xmlns:e='http://exslt.org/common' extension-element-prefixes='e'>{top}<x:template match='/'>\
         <r:RDF><r:Description r:about=''><u:{name}>{value}</u:{name}></r:Description></r:RDF></x:template></x:stylesheet>"
    )
}

pub fn value_of(expression: &str) -> String {
    format!("<x:value-of select=\"{expression}\"/>")
}

pub fn soup(transformations: &[&str]) -> String {
    let links: String = transformations.iter().map(|url| format!("<LINK REL=transformation HREF='{url}'>")).collect();
    format!("<HEAD PROFILE={DATA_VIEW}>{links}<TITLE>Crème &amp; soup</TITLE><p>one<p>two")
}

/// Applies `first`, and then a harmless stylesheet whose result must come whatever `first` does.
fn apply_untrusted(first: &str, arguments: &[&str]) -> Outcome {
    let good = stylesheet("", "good", "yes");
    let server = Server::of(&[("/", HTML, &soup(&["1.xsl", "2.xsl"])), ("/1.xsl", XML, first), ("/2.xsl", XML, &good)]);
    let outcome = apply(&[arguments, &[&server.url("/")]].concat());
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    assert_holds(outcome.text(), "<urn:good> \"yes\"");
    outcome
}

#[test]
#[ignore = "needs libxslt"]
fn all_four_routes_are_followed_and_merged() {
    let server = Server::new(|request| {
        let origin = format!("http://{}", request.header("host").unwrap());
        match &request.path[1..] {
            "page" => Reply::ok(HTML, soup(&["link.xsl"]).replace(DATA_VIEW, &format!("'{DATA_VIEW} profile'"))),
            "profile" => Reply::ok(HTML, profile_page("profile.xsl")),
            "data" => Reply::ok(
                XML,
                format!("<a xmlns='{origin}/ns#' xmlns:g='{DATA_VIEW}#' g:transformation='attribute.xsl'/>"),
            ),
            // The namespace document needs GRDDL itself, with a stylesheet that writes Turtle.
            "ns" => Reply::ok(XML, format!("<schema xmlns:g='{DATA_VIEW}#' g:transformation='schema.xsl'/>")),
            "schema.xsl" => Reply::ok(
                XML,
                format!(
                    "<stylesheet version='1.0' xmlns='http://www.w3.org/1999/XSL/Transform'><output method='text'/>\
                 <template match='/'>&lt;#> &lt;{DATA_VIEW}#namespaceTransformation> &lt;namespace.xsl> .</template></stylesheet>"
                ),
            ),
            name => {
                let node = format!("<r:Description r:nodeID='same' u:title='{{//h:title}}' u:by='{name}'/>");
                Reply::ok("text/plain", stylesheet("", "has", &node))
            }
        }
    });
    let [page, data] = ["/page", "/data"].map(|path| server.url(path));
    let has = |title, name| format!("<urn:has> [ <urn:title> '{title}'; <urn:by> '{name}.xsl' ]");
    let expected = format!(
        "<{page}> {}; {} . <{data}> {}; {} .",
        has("Crème & soup", "link"),
        has("Crème & soup", "profile"),
        has("", "attribute"),
        has("", "namespace")
    );
    let triples = apply(&[&page, &data]).ok();
    assert_graph(&triples, &expected);
    assert_eq!(apply(&["-j1", &page, &data]).ok(), triples);
}

#[test]
#[ignore = "needs libxslt"]
fn imports_and_documents_come_through_the_fetcher_once() {
    let main =
        stylesheet("<x:import href='names.xsl'/>", "p", &value_of("concat($name, document('../list')//h:li[2])"));
    let names = stylesheet("<x:output encoding='windows-1252'/><x:variable name='name'>&name;</x:variable>", "q", "");
    let names =
        [b"<?xml version='1.0' encoding='koi8-r'?><!DOCTYPE s [<!ENTITY name '\xC4\xC1'>]>", names.as_bytes()].concat();
    let server = Server::new(move |request| match &*request.path {
        "/old.xsl" => Reply::redirect("/new/main.xsl"),
        "/new/main.xsl" => Reply::ok(XML, &main),
        "/new/names.xsl" => Reply::ok(XML, &names),
        "/list" => Reply::ok(HTML, "<ul><li>a<li>é"),
        _ => Reply::status(404),
    });
    let scratch = Scratch::new();
    (0..30).for_each(|number| drop(scratch.file(&format!("{number}.html"), soup(&["/old.xsl"]))));
    let triples =
        apply(&["--fetch", "-j3", "--base", &server.url("/"), "--allow-host", &server.host(), &scratch.path("")]).ok();
    assert_eq!(triples.matches("<urn:p> \"даé\"").count(), 30, "{triples}");
    assert_eq!(server.requests().len(), 4);
}

#[test]
#[ignore = "needs libxslt"]
fn a_stylesheet_from_the_web_reads_no_file_and_no_private_port() {
    let scratch = Scratch::new();
    let secret = stylesheet("<x:variable name='v'>secret</x:variable>", "p", "secret");
    let (file, inner) = (scratch.file("secret.xml", &secret), Server::of(&[("/", XML, &secret)]));
    for url in [format!("file://{file}"), inner.url("/")] {
        for first in [
            stylesheet("", "p", &value_of(&format!("document('{url}')"))),
            stylesheet(&format!("<x:import href='{url}'/>"), "p", &value_of("$v")),
            format!("<!DOCTYPE s [<!ENTITY e SYSTEM '{url}'>]>{}", stylesheet("", "p", "&e;")),
        ] {
            let outcome = apply_untrusted(&first, &[]);
            assert!(!outcome.text().contains("secret"), "{first}");
            assert!(first.contains("ENTITY") || outcome.stderr.contains("refused"), "{}", outcome.stderr);
        }
        let server = Server::of(&[("/", HTML, &soup(&[&url]))]);
        assert_holds(&apply(&[&server.url("/")]).stderr, "refused");
    }
    assert!(inner.requests().is_empty());
}

#[test]
#[ignore = "needs libxslt"]
fn a_stylesheet_writes_nothing() {
    let (scratch, inner) = (Scratch::new(), Server::of(&[]));
    for target in [scratch.path("out.txt"), scratch.path("new/out.txt"), inner.url("/")] {
        let first = stylesheet("", "p", &format!("<e:document href='{target}' method='text'>x</e:document>"));
        assert_holds(&apply_untrusted(&first, &[]).stderr, "failed-transformation");
    }
    assert!(scratch.root().read_dir().unwrap().next().is_none() && inner.requests().is_empty());
}

#[test]
#[ignore = "needs libxslt"]
fn a_stylesheet_is_stopped_at_each_limit() {
    let template = |body: &str| {
        let template = format!(
            "<x:template name='t'><x:param name='n' select='0'/><x:param name='s' select='1'/>{body}</x:template>"
        );
        stylesheet(&template, "p", "<x:call-template name='t'/>")
    };
    let call = |text| {
        format!(
            "<x:call-template name='t'><x:with-param name='n' select='$n + 1'/><x:with-param name='s' select='{text}'/></x:call-template>"
        )
    };
    let slow = template(&format!("<x:if test='$n &lt; 40'>{0}{0}</x:if>", call("1")));
    assert_holds(&apply_untrusted(&slow, &["--xslt-timeout", "1"]).stderr, "1 xslt-time-limit");
    let greedy = template(&format!("<x:if test='$n &lt; 30'>{}</x:if>", call("concat($s, $s)")));
    assert_holds(&apply_untrusted(&greedy, &[]).stderr, "1 xslt-memory-limit");
    let wordy =
        template(&format!("<u:x>{}</u:x><x:if test='$n &lt; 24'>{}</x:if>", value_of("$s"), call("concat($s, $s)")));
    assert_holds(&apply_untrusted(&wordy, &[]).stderr, "1 xslt-output-limit");
    assert_holds(&apply_untrusted(&template(&call("1")), &[]).stderr, "recursion");
    assert_holds(&apply_untrusted("<p>no stylesheet</p>", &[]).stderr, "not a valid XSLT 1.0 stylesheet");
    assert_holds(
        &apply_untrusted(&stylesheet("", "p", "<x:message terminate='yes'>halt</x:message>"), &[]).stderr,
        "halt",
    );
}

#[test]
#[ignore = "needs libxslt"]
fn the_users_stylesheet_opens_the_files_that_it_names_and_no_others() {
    let scratch = Scratch::new();
    scratch.file(
        "my sheets/lib/names.xsl",
        stylesheet("<x:variable name='v' select=\"document('table.xml')\"/>", "q", ""),
    );
    scratch.file("my sheets/lib/table.xml", "<t>table</t>");
    let secret = scratch.file("my sheets/secret.xml", "<t>secret</t>");
    let value = value_of("concat($v, count(//h:p), document(//h:a/@href))");
    let sheet = scratch.file("my sheets/main.xsl", stylesheet("<x:import href='lib/names.xsl'/>", "p", &value));
    let transform = |page: &str| {
        run(
            "grddl-links",
            &["--transform", &sheet, "--base", "http://a.invalid/", "--offline", &scratch.file("a.html", page)],
        )
    };
    assert_graph(&transform("<base href=b><p><p>").ok(), "<http://a.invalid/b> <urn:p> 'table2' .");
    let outcome = transform(&format!("<a href='file://{}'>", secret.replace(' ', "%20")));
    assert!(!outcome.text().contains("secret"));
    assert_lost(outcome, "refused");
    assert_lost(transform("<a href=http://a.invalid/more>"), "only with --fetch");
    assert_eq!(run("grddl-links", &["--transform", &scratch.path("none.xsl")]).status, 2);
}

#[test]
#[cfg(target_os = "linux")]
fn without_libxslt_the_message_says_what_to_install() {
    let scratch = Scratch::new();
    let broken = scratch.file("lib/libxslt.so.1", "no library");
    let folder = Path::new(&broken).parent().unwrap().to_str().unwrap();
    let (page, sheet) = (soup(&["1.xsl"]), stylesheet("", "p", ""));
    let own = "<r:RDF xmlns:r='http://www.w3.org/1999/02/22-rdf-syntax-ns#'><r:Bag r:about='urn:own'/></r:RDF>";
    let server = Server::of(&[("/", HTML, &page), ("/1.xsl", TURTLE, &sheet), ("/own", XML, own)]);
    let outcome =
        run_with("grddl-links", &["--apply", &server.url("/"), &server.url("/own")], &[("LD_LIBRARY_PATH", folder)]);
    assert_holds(outcome.text(), "<urn:own>");
    assert_lost(outcome, "install libxslt1.1");
}
