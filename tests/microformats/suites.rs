//! The public suites.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::graphs::{isomorphic, parse_lines};
use crate::support::run;
use crate::support::suite::{Suite, shared};

/// The files below `folder` with one of these extensions, each with its path from there.
fn files(folder: &Path, extensions: &[&str]) -> Vec<(String, PathBuf)> {
    let (mut found, mut folders) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(next) = folders.pop() {
        for path in fs::read_dir(next).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|extension| extensions.iter().any(|wanted| extension == *wanted)) {
                found.push((path.strip_prefix(folder).unwrap().to_str().unwrap().to_owned(), path));
            }
        }
    }
    found
}

#[test]
#[ignore = "needs the public suites"]
fn microformats() {
    let mut suite = Suite::new("microformats");
    for (name, expected) in files(&shared("suites/microformats-tests/tests"), &["json"]) {
        let base = if name.contains("-unit/") { "http://example.test" } else { "http://example.com/" };
        let page = expected.with_extension("html");
        let actual = run("mf2rdf", &["--to", "json", "--base", base, page.to_str().unwrap()], "").ok();
        let expected: Value = serde_json::from_slice(&fs::read(expected).unwrap()).unwrap();
        let is_equal = serde_json::from_str::<Value>(&actual).unwrap() == expected;
        suite.case(name.trim_end_matches(".json"), is_equal.then_some(()).ok_or(actual));
    }
    suite.finish(140);
}

/// Where the specification's text departs from its printed triples: the triples to add, and words of those to remove.
fn erdf_ruling(case: &str) -> (String, &'static [&'static str]) {
    let label =
        |target: &str, text: &str| format!("<{target}> <http://www.w3.org/2000/01/rdf-schema#label> \"{text}\" .\n");
    let about_ian = |property: &str, object: &str| {
        format!("<http://example.org/about#ian> <http://xmlns.com/foaf/0.1/{property}> {object} .\n")
    };
    let site = "http://example.com/";
    let made = about_ian("made", "<http://example.com/>");
    match &case[..2] {
        "11" => (String::new(), &["/img>"]),
        "14" | "24" => (label("http://example.org/home", "my home page"), &[]),
        "16" => (label("http://purl.org/NET/iand", "here"), &[]),
        "20" => (label(site, "Ian"), &[]),
        "21" => {
            let maker = format!("<{site}> <http://xmlns.com/foaf/0.1/maker> <http://example.org/about#ian> .\n");
            (label(site, "Ian") + &made + &maker, &["<http://example.com>"])
        }
        "22" => (label(site, "\\n    My home page\\n  "), &[]),
        "23" => {
            let title = about_ian("homepageTitle", "\"My home page\"");
            (label(site, "My home page") + &made + &title, &["<http://example.com>", "homepageTitle"])
        }
        _ => (String::new(), &[]),
    }
}

#[test]
#[ignore = "needs the public suites"]
fn erdf() {
    let mut suite = Suite::new("erdf");
    for (name, page) in files(&shared("suites/erdf/cases"), &["html"]) {
        let printed = fs::read_to_string(page.with_extension("spec.nt")).unwrap();
        let (added, removed) = erdf_ruling(&name);
        let kept = printed.split_inclusive('\n').filter(|line| !removed.iter().any(|word| line.contains(word)));
        let expected = parse_lines(added + &kept.collect::<String>()).unwrap();
        let actual = run("erdf", &["--base", "http://example.org/about", page.to_str().unwrap()], "").ok();
        suite.case(&name, parse_lines(actual).and_then(|actual| isomorphic(&actual, &expected)));
    }
    suite.finish(24);
}

/// Any23's pages come without results. Each must give valid triples, the same through PYX, and one
/// typed node for each element with a root class, as counted in its PYX.
#[test]
#[ignore = "needs the public suites"]
fn any23() {
    const ROOTS: [(&str, &str); 9] = [
        ("vcard h-card", "#VCard"),
        ("vevent h-event", "#Vevent"),
        ("vtodo", "#Vtodo"),
        ("hlisting", "/Listing"),
        ("hrecipe h-recipe", "/Recipe"),
        ("hreview h-review", "#Review"),
        ("hreview-aggregate", "#ReviewAggregate"),
        ("hentry h-entry", "/h-entry"),
        ("biota", "/species"),
    ];
    let mut suite = Suite::new("any23");
    for (name, page) in files(&shared("suites/any23/test-resources/src/test/resources"), &["html", "xhtml", "htm"]) {
        let arguments = ["--base", "http://bob.example.com/", page.to_str().unwrap()];
        let (output, pyx) = (run("mf2rdf", &arguments, ""), run("pyx", &arguments, ""));
        let check = || {
            parse_lines(&output.stdout)?;
            (run("mf2rdf", &["-q"], &pyx.stdout).stdout == output.stdout)
                .then_some(())
                .ok_or("PYX gives other bytes")?;
            for (roots, class) in ROOTS {
                let classes = pyx.text().lines().filter_map(|line| line.strip_prefix("Aclass "));
                let is_root = |token: &str| roots.split(' ').any(|root| root == token);
                let wanted =
                    classes.filter(|list| list.replace("\\n", " ").replace("\\t", " ").split(' ').any(is_root)).count();
                let ending = format!("{class}> .");
                let found =
                    output.text().lines().filter(|line| line.contains("#type> ") && line.ends_with(&ending)).count();
                (found == wanted).then_some(()).ok_or(format!("{found} of {class}, for {wanted} roots"))?;
            }
            Ok(())
        };
        suite.case(&name, check());
    }
    suite.finish(215);
}
