//! What every tool promises: inputs, output files, exit status and pipes.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::Stdio;

use crate::support::{Scratch, command, gzip, run, warc_response};
use crate::{archives, body, pages};

#[test]
fn compression_is_undone() {
    let page = b"<p>packed";
    for packed in [
        gzip(page),
        gzip(&gzip(page)),
        [gzip(&page[..5]), gzip(&page[5..])].concat(),
        zstd::bulk::compress(page, 3).unwrap(),
    ] {
        assert_eq!(body(&[], packed), "<p>packed</p>");
    }
}

#[test]
fn a_folder_is_walked_in_byte_order() {
    let scratch = Scratch::new();
    for name in ["b.html", "a/z.HTM", "a.html", "B", "a b#.html"] {
        scratch.file(name, format!("<p>{name}"));
    }
    scratch.file("out.xml.partial", "<p>unfinished");
    scratch.file("style.css", "p { color: red }");
    scratch.file("logo.png", b"\x89PNG\r\n\x1A\n");
    std::os::unix::fs::symlink(scratch.root(), scratch.path("loop")).unwrap();
    let outcome = run("soup2xml", &["--base", "http://example.org/site/", &scratch.path("")], "");
    assert_eq!(outcome.stderr, "soup2xml: passed over: 4 other-file\n");
    let addresses: Vec<_> =
        pages(&outcome.ok()).into_iter().map(|(address, _)| address.replace("http://example.org/site/", "")).collect();
    assert_eq!(addresses, ["B", "a%20b%23.html", "a.html", "a/z.HTM", "b.html"]);
}

#[test]
fn addresses() {
    let scratch = Scratch::new();
    let address = |arguments: &[&str]| run("pyx", arguments, "x").ok().split(' ').nth(1).unwrap().to_owned();
    assert_eq!(
        address(&[&scratch.file("d/../a [1].html", "x")]),
        format!("file://{}", scratch.path("a%20%5B1%5D.html"))
    );
    assert_eq!(address(&["--base", "http://example.org/p", "-"]), "http://example.org/p");
    assert!(address(&[]).starts_with("http://stdin.invalid/"));
    assert_eq!(run("pyx", &["--base", "relative"], "").status, 2);
}

#[test]
fn input_of_the_wrong_kind_is_refused_by_name() {
    let tar = [&[b'a'; 257][..], b"ustar\x0000", &[0; 300]].concat();
    let triples = b"# dump\n<http://example.org/a> <http://example.org/b> \"c\" .\n";
    for (input, name) in [
        (&b"\xFD7zXZ\0\0"[..], "xz"),
        (&gzip(&tar), "tar"),
        (b"\xFF\xD8\xFF\xE0", "JPEG"),
        (triples, "N-Triples"),
        (b"@prefix a: <b> .", "Turtle"),
        (b"<http://e/a b> <http://e/b> \"1\" .", "N-Triples"),
        (b"cut off\" .\n_:a <http://e/b> _:c .", "N-Triples"),
        (b"<ex:s> <ex:p> \"o\"@en .", "N-Triples"),
        (b"<s> <p> <o> .", "Turtle"),
        (b"<#me> a <Person> .", "Turtle"),
        (b"[] a <Person> .", "Turtle"),
        (b"<g> {\n", "TriG"),
    ] {
        let outcome = run::<&str>("soup2xml", &[], input);
        assert!(
            outcome.status == 1 && outcome.stdout.is_empty() && outcome.stderr.contains(name),
            "{}",
            outcome.stderr
        );
    }
    for soup in [
        "<p> <b> <i>x</i> .",
        "<o:p> <v:x>x.",
        "<p> a b: c",
        "<b>{x}",
        "<a href=http://e/> <img src=http://e/> x",
        "<br/> <hr/> x",
    ] {
        assert!(body(&[], soup).contains('>'), "{soup}");
    }
    assert!(body(&["--from", "html"], triples).contains("# dump"));
}

#[test]
fn nul_separated_pages() {
    let xml = run("soup2xml", &["--from", "html0", "-0", "--nons", "--omit-xml-declaration"], "a\0b\0").ok();
    assert_eq!(xml, "<html><head></head><body>a</body></html>\0<html><head></head><body>b</body></html>\0");
}

#[test]
fn a_missing_file_costs_only_itself() {
    let scratch = Scratch::new();
    let outcome = run("soup2xml", &[scratch.path("missing.html"), scratch.file("a.html", "here")], "");
    assert_eq!((outcome.status, &*pages(outcome.text())[0].1), (1, "here"));
    assert!(outcome.stderr.contains("missing.html: No such file"));
    assert_eq!(run("soup2xml", &["-q", &scratch.path("missing.html")], "").stderr, "");
}

#[test]
fn an_output_file_appears_only_on_success() {
    let scratch = Scratch::new();
    let (page, out) = (scratch.file("a.html", "<p>a"), scratch.path("out.xml.gz"));
    assert_eq!(run("pyx", &[&page, "missing", "-o", &out], "").status, 1);
    assert!(!Path::new(&out).exists() && Path::new(&format!("{out}.partial")).exists());

    assert_eq!(run("pyx", &[&page, "-o", &out], "").ok(), "");
    let mut xml = String::new();
    flate2::read::GzDecoder::new(&fs::read(&out).unwrap()[..]).read_to_string(&mut xml).unwrap();
    assert_eq!(xml, run("soup2xml", &["--lexical", &page], "").ok());
    assert!(!Path::new(&format!("{out}.partial")).exists());
}

#[test]
fn side_outputs_never_replace_an_input() {
    let scratch = Scratch::new();
    let input = scratch.file("a.nt", "<urn:a:a> <urn:a:b> <urn:a:c> .\n");
    for flag in ["--report", "--rejects"] {
        assert_eq!(run("ntmerge", &[&input, flag, &scratch.path("./a.nt")], "").status, 2);
        assert_eq!(fs::read(&input).unwrap().len(), 32);
    }
}

#[test]
fn an_extension_that_cannot_be_honoured_is_refused() {
    let scratch = Scratch::new();
    for name in ["out.nt.xz", "out.nt.BZ2", "out.jsonld", "out.CSV", "out.json.gz", "out.pyx"] {
        assert_eq!(run("html2rdf", &["-o", &scratch.path(name)], "x").status, 2);
    }
    assert_eq!(run("soup2xml", &["-o", &scratch.path("out.nt")], "x").status, 2);
    assert_eq!(scratch.root().read_dir().unwrap().count(), 0);
    for (tool, flag, name) in
        [("html2rdf", "--to=jsonl", "a.json"), ("mf2rdf", "-q", "a.json"), ("soup2xml", "-q", "a.pyx")]
    {
        run(tool, &[flag, "-o", &scratch.path(name)], "x").ok();
    }
}

#[test]
fn output_that_cannot_be_written_is_exit_2() {
    assert_eq!(run("pyx", &["-o", "/nonexistent/folder/out"], "x").status, 2);
    if Path::new("/dev/full").exists() {
        let outcome = run("pyx", &["-j2", "-o", "/dev/full"], (0..3000).flat_map(archives::html).collect::<Vec<_>>());
        assert!(outcome.status == 2 && outcome.stderr.contains("No space left"), "{}", outcome.stderr);
    }
}

#[test]
fn strict_mode_makes_repairs_faults_but_not_standard_recovery() {
    assert_eq!(run("pyx", &["--strict"], b"<meta charset=utf-8><b><p></b>\xFF&x").status, 0);
    let outcome = run("pyx", &["--strict"], "<?xml version='1.0'?><html><br></html>");
    assert!(
        outcome.status == 1 && outcome.text().contains("(br") && outcome.stderr.contains("faults: 1 ill-formed-xhtml")
    );
}

#[test]
fn output_flows_while_input_stalls_and_a_closed_pipe_ends_the_run() {
    for jobs in ["-j1", "-j2"] {
        let mut child = command("pyx")
            .arg(jobs)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut stdin = child.stdin.take().unwrap();
        stdin.write_all(&gzip(&archives::html(7))).unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap() == "-page 7"));
        drop(lines);
        stdin.write_all(&gzip(&archives::html(8))).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
    }
}

#[test]
fn any_number_of_workers_gives_the_same_output_and_report() {
    let scratch = Scratch::new();
    let page = |seed| {
        warc_response(
            "http://example.org/",
            "Content-Type: text/html",
            crate::generate::soup(seed, 400, &[]).as_bytes(),
        )
    };
    let archive = scratch.file("a.warc", (0..800).flat_map(page).collect::<Vec<_>>());
    let convert = |jobs| {
        (
            run("soup2xml", &[jobs, "--report", &scratch.path("report"), &archive], "").ok(),
            fs::read(scratch.path("report")).unwrap(),
        )
    };
    assert!(convert("-j1") == convert("-j5"));
}

#[test]
fn pages_of_all_sizes_keep_their_order() {
    let rng = &mut fastrand::Rng::with_seed(1);
    let mut page = |number| {
        let size = if number % 100 == 99 { 5 << 20 } else { 1 << rng.u32(..19) };
        format!("<p @{number}>{}\0", "x".repeat(size))
    };
    let scratch = Scratch::new();
    let input = scratch.file("pages", (0..400).map(&mut page).collect::<String>());
    let convert = |jobs| {
        let xml = run("soup2xml", &[jobs, "--from=html0", "--report", &scratch.path("report"), &input], "").ok();
        (xml, fs::read(scratch.path("report")).unwrap())
    };
    let expected = convert("-j1");
    assert!(convert("-j2") == expected && convert("-j7") == expected);
}

#[test]
fn an_empty_compressed_file_is_a_loss() {
    let scratch = Scratch::new();
    for (tool, name) in [("html2rdf", "a.warc.gz"), ("ntmerge", "a.nt.ZST")] {
        let outcome = run(tool, &[scratch.file(name, "")], "");
        assert!(outcome.status == 1 && outcome.stderr.contains("empty or cut off"), "{}", outcome.stderr);
        assert_eq!(run(tool, &[scratch.file(name, gzip(b""))], "").ok(), "");
    }
}

#[test]
fn a_replaced_file_stays_private() {
    use std::os::unix::fs::PermissionsExt;

    let scratch = Scratch::new();
    let page = scratch.file("a.html", "<p lang=en_US>");
    fs::set_permissions(&page, fs::Permissions::from_mode(0o600)).unwrap();
    run("soupfix", &[&page, "-o", &page], "").ok();
    assert_eq!(fs::metadata(&page).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn the_report_can_go_to_standard_output() {
    assert!(run("soup2xml", &["--report", "-", "-o", "/dev/null"], "<p @a>").ok().starts_with("{\"class\":\"repair\""));
}
