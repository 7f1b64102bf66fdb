//! html5lib's tree and encoding cases. Its tokenizer cases run inside the library.

use std::fs;

use soupline::input::{PageReader, RawPage};
use soupline::report::Report;
use soupline::tree::{Window, limits};

use crate::dump;
use crate::support::suite::{Suite, shared};

/// Each case of each `.dat` file in a folder, with its name.
fn cases(folder: &str) -> Vec<(String, Vec<u8>)> {
    let mut cases = Vec::new();
    for entry in shared(&format!("suites/html5lib-tests/{folder}")).read_dir().unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "dat") {
            let file = [b"\n", &fs::read(&path).unwrap()[..], b"\n#data\n"].concat();
            let starts: Vec<_> = memchr::memmem::find_iter(&file, b"\n#data\n").collect();
            for (index, bounds) in starts.windows(2).enumerate() {
                cases.push((
                    format!("{}#{index}", path.file_stem().unwrap().display()),
                    file[bounds[0] + "\n#data".len()..bounds[1]].to_vec(),
                ));
            }
        }
    }
    cases
}

#[test]
#[ignore = "needs the public suites"]
fn tree_construction() {
    let mut suite = Suite::new("html5lib-tree");
    let (mut fragments, mut scripted) = (0, 0);
    for (name, case) in cases("tree-construction") {
        let case = String::from_utf8(case).unwrap();
        let (html, rest) = case.split_once("\n#errors\n").unwrap();
        let (flags, expected) = rest.split_once("#document\n").unwrap();
        if flags.contains("#document-fragment\n") {
            fragments += 1;
        } else if flags.contains("#script-on\n") {
            scripted += 1;
        } else {
            let html = html.strip_prefix('\n').unwrap_or(html);
            let tree = dump::ours(html, limits::WINDOW, &mut Report::default());
            suite.case(
                &name,
                if tree == expected { Ok(()) } else { Err(format!("{html:?} gave\n{tree}instead of\n{expected}")) },
            );
        }
    }
    suite.skip_group("fragments", fragments);
    suite.skip_group("script-on", scripted);
    suite.finish(1792);
}

#[test]
#[ignore = "needs the public suites"]
fn encoding() {
    let mut suite = Suite::new("html5lib-encoding");
    for (name, case) in cases("encoding") {
        let end = memchr::memmem::rfind(&case, b"\n#encoding\n").unwrap();
        let expected = encoding_rs::Encoding::for_label(&case[end + "\n#encoding\n".len()..]);
        let mut reader = PageReader::default();
        reader
            .read(
                RawPage::html(&case[1..end], None),
                &mut |_: &Window<'_>, _: &mut Report| Ok(()),
                &mut Report::default(),
            )
            .unwrap();
        let found = reader.encoding();
        suite.case(&name, if found == expected { Ok(()) } else { Err(format!("{found:?} instead of {expected:?}")) });
    }
    suite.finish(82);
}
