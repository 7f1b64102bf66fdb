//! Recognising formats, getting past mistakes, and mending them.

use std::fs;
use std::io::{self, Read};

use soupline::input::Stream;
use soupline::rdf::{Format, ReadOptions, Reader, Writer};
use soupline::report::Report;

use crate::support::{Scratch, run_measured};
use crate::{ntmerge, random_lines, rdf};

const GOOD: &str = "<http://e/s> <http://e/p> \"é\" .\n";
const TRIG: &str = "# A comment. With \"quotes\nPREFIX : <http://e/>\n@base <http://e/a/> .\n\
    :s :p [ :q 1.5, .5 ] . :s :p ( 1 '#' ) , \"\"\"long . \"\" }\n\"\"\" , '' , <../r#x.> .\n\
    [] { :s :p :a.b\\. . _:riog00000001 :p [] }\nBASE <b/>\nGRAPH <g> { <s> :p 'x'@en.<t> :p true }\n";

fn xml(content: &str) -> String {
    format!(
        "<rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#' xmlns='http://e/' xmlns:e='http://e/'>\n{content}</rdf:RDF>"
    )
}

#[test]
fn formats_are_recognised_without_a_name() {
    let description = xml("<rdf:Description rdf:about='http://e/s'><p>é</p></rdf:Description>");
    for input in [
        GOOD,
        "@prefix e: <http://e/> . e:s e:p 'é' .",
        "<http://e/s>\n  <http://e/p> \"é\" .",
        &format!("{GOOD}<http://e/s> <http://e/p> \"é\" ;\n  <http://e/p> 'é' ."),
        &format!("{}prefix e: <http://e/>\ne:s e:p 'é' .", "# A long licence.\n".repeat(200)),
        "{ <http://e/s> <http://e/p> 'é' }",
        &description,
    ] {
        assert_eq!(ntmerge(&[], input).ok(), GOOD, "{input}");
    }
    assert_eq!(ntmerge(&[], "").ok(), "");
    assert_eq!(ntmerge(&[&Scratch::new().file("a.owl", "@prefix e: <http://e/> . e:s e:p 'é' .")], "").ok(), GOOD);
}

#[test]
fn files_are_read_as_people_save_them() {
    let scratch = Scratch::new();
    let description = xml("<rdf:Description rdf:about='http://e/s' e:p='é'/>");
    let twice = GOOD.repeat(2);
    for (name, text) in
        [("a.NT", twice.as_str()), ("a.ttl", "# c\n@prefix e: <http://e/> .\ne:s e:p 'é' .\n"), ("a.rdf", &description)]
    {
        let utf16: Vec<_> = format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let [bom, crlf, cr] = [format!("\u{FEFF}{text}"), text.replace('\n', "\r\n\r\n"), text.replace('\n', "\r")]
            .map(String::into_bytes);
        for bytes in [utf16, bom, crlf, cr, zstd::encode_all(text.as_bytes(), 0).unwrap()] {
            assert_eq!(ntmerge(&[&scratch.file(name, &bytes)], "").ok(), GOOD, "{name}");
            assert_eq!(ntmerge(&[], &bytes).ok(), GOOD, "{name}");
        }
    }
    assert_eq!(ntmerge(&[], format!("\u{FEFF}{GOOD}").repeat(2)).ok(), GOOD);
}

#[test]
fn other_kinds_of_input_are_refused_by_name() {
    for (input, name) in [
        (&b"<!DOCTYPE html><html><p>Hello"[..], "HTML"),
        (b"<p>Hello</p>", "HTML"),
        (b"{\"@context\": {}}", "JSON"),
        (b"\xFD7zXZ\0\0", "xz"),
        (b"WARC/1.1\r\n", "web archive"),
    ] {
        let outcome = ntmerge(&[], input);
        assert!(
            outcome.status == 1 && outcome.stderr.contains(name) && outcome.stderr.contains("not RDF"),
            "{}",
            outcome.stderr
        );
    }
}

#[test]
fn a_bad_line_costs_only_itself_and_can_be_kept() {
    let scratch = Scratch::new();
    let good = random_lines(3, 8000);
    let bad: [&[u8]; 4] =
        [b"<x:s> <x:p> \"open .\n", b"<x:s> <x:p> \"\xE9\" .\n", b"<s> <x:p> <x:o> .\n", b"<x:s> <x:p> <x:o>\n"];
    let input = scratch.file("in.nt", bad.map(|line| [good.as_bytes(), line].concat()).concat());
    let outcome = ntmerge(&["--no-sort", "-j3", &input], "");
    assert!(outcome.status == 1 && outcome.text() == good.repeat(4));
    for (message, number) in outcome.stderr.lines().zip([8001, 16_002, 24_003, 32_004]) {
        assert!(message.contains(&format!("in.nt:{number}: ")), "{message}");
    }
    let outcome = ntmerge(&["-j3", &input, "--rejects", &scratch.path("bad.nt")], "");
    assert!(
        outcome.status == 0 && outcome.stderr.contains("in.nt:8001: ") && outcome.stderr.contains("4 rejected-line")
    );
    assert_eq!(fs::read(scratch.path("bad.nt")).unwrap(), bad.concat());
}

#[test]
fn turtle_goes_on_at_the_next_statement() {
    let input = "@prefix : <x:> .\n:a :p 1 ;\n  :q nope:x .\n:b :p \"open .\n:c :p [ :q 2 ] .\n:g { :d :p . :e :p 3 }\n\
                 nope:g { :f :p 4 }\n:h :p 5";
    let outcome = ntmerge(&[], input);
    assert_eq!(outcome.status, 1);
    rdf::assert_graph(outcome.text(), "@prefix : <x:> . :a :p 1 . :c :p [ :q 2 ] . :g { :e :p 3 }");
    let lines: Vec<_> =
        outcome.stderr.lines().filter_map(|line| line.strip_prefix("ntmerge: -:")?.split(':').next()).collect();
    assert_eq!(lines, ["3", "4", "6", "7", "7", "8"]);
}

#[test]
fn a_bad_line_that_looks_like_turtle_costs_only_itself() {
    let quad = "<http://e/s> <http://e/p> \"q\" <http://e/g> .\n";
    let open = ["<http://e/x> <http://e/p>", "_:a", "<http://e/a>", "<x:a> <x:p> \"x\";", "<x:a> <x:p> \"\"\"x"];
    let whole = ["<http://e/a> a <http://e/T> .", "@prefix e: <http://e/> .", "<http://e/g> {"];
    let cases = [(&open[..], GOOD.repeat(2)), (&open, [GOOD, quad, GOOD].concat()), (&whole, [GOOD, quad].concat())];
    for (lines, after) in cases {
        for (bad, before) in lines.iter().flat_map(|bad| [(bad, ""), (bad, GOOD)]) {
            let outcome = ntmerge(&["--no-sort"], format!("{before}{bad}\n{after}"));
            assert_eq!(outcome.text(), format!("{before}{after}"), "{bad}");
            assert!(outcome.status == 1 && outcome.stderr.contains("1 bad-line"), "{bad}: {}", outcome.stderr);
        }
    }
    let late = ntmerge(&["--no-sort"], format!("{}\n{}{quad}", whole[0], GOOD.repeat(3000))).ok();
    assert!(late.ends_with(quad));
    let quoting = format!("<x:s> <x:p> '''\n{}''' ;\n a <x:T> .", quad.repeat(5));
    rdf::assert_graph(&ntmerge(&[], &quoting).ok(), &quoting);
}

#[test]
fn an_object_without_its_punctuation_is_not_written() {
    let objects =
        [":AC/DC", ":Paris_(Texas)", "2020-01-05", "1.2.3", "\"a \"b\" c\"", "'x'@en_US", ":a×", ":a :q :b", ":a/;"];
    let read =
        |flags: &[&str], text: String| ntmerge(&[&["--from", "ttl"], flags].concat(), format!("PREFIX : <x:> {text}"));
    for object in objects {
        for (before, kept) in [("", ""), (":k () ;", ":s :k () ."), (":k (), ';' # ,\n;\n", ":s :k (), ';' .")] {
            for text in [format!(":s {before} :p {object} ."), format!(":s {before} :p [ :p {object} ] .")] {
                let outcome = read(&[], text.clone());
                assert_eq!(outcome.status, 1, "{text}");
                rdf::assert_graph(outcome.text(), &format!("PREFIX : <x:> {kept}"));
            }
        }
    }
    for text in [":s :p ( :AC/DC ) .", ":s :p :a]b .", ":s :p 12"] {
        assert_eq!(read(&[], text.to_owned()).text(), "", "{text}");
    }
    rdf::assert_graph(read(&[], ":s :p (),/ .".to_owned()).text(), "<x:s> <x:p> () .");
    rdf::assert_graph(read(&[], ":s\n:p (),/ .".to_owned()).text(), "<x:s> <x:p> () .");
    assert_eq!(read(&["--repair"], ":s :p 'x'@en_US .".to_owned()).ok(), "<x:s> <x:p> \"x\"@en-us .\n");
}

#[test]
fn a_wrong_encoding_or_character_in_turtle_is_named() {
    for (text, message) in [
        (&b":s :p \"caf\xE9\" ."[..], "-:2: the statement is not in UTF-8"),
        (b":s :p\n:\xA3 .", "-:3: the statement is not in UTF-8"),
        (b"@prefix e: <x:\xE9> .", "-:2: the statement is not in UTF-8"),
        (":s :p 50€ .".as_bytes(), "-:2: unexpected character '€'"),
        (":s\n:p :a× .".as_bytes(), "-:3: unexpected character '×'"),
        (b":s # \xE9\n :p :a/b .", "-:3: unexpected character '/'"),
    ] {
        let outcome = ntmerge(&["--from", "ttl"], [b"PREFIX : <x:>\n", text].concat());
        assert!(outcome.stderr.contains(message), "{message}: {}", outcome.stderr);
    }
}

#[test]
fn rdfxml_goes_on_at_the_next_element_and_keeps_no_cut_value() {
    let outcome =
        ntmerge(&[], xml("<A rdf:about='x:a'>\n<p rdf:resource='x:a b'/><q>1</q></A><rdf:li/><A rdf:about='x:b'/>"));
    assert!(outcome.status == 1 && outcome.stderr.contains("-:3:"), "{}", outcome.stderr);
    rdf::assert_graph(outcome.text(), "@prefix : <http://e/> . <x:a> a :A ; :q '1' . <x:b> a :A .");
    let whole = xml("<A rdf:about='x:a'><p>1</p><q>1000</q></A>");
    let outcome = ntmerge(&[], &whole[..whole.rfind("00<").unwrap()]);
    assert_eq!(outcome.status, 1);
    rdf::assert_graph(outcome.text(), "@prefix : <http://e/> . <x:a> a :A ; :p '1' .");
}

#[test]
fn an_xml_literal_is_canonical() {
    let input = xml(
        "<A rdf:about='x:a' xmlns:u='x:u'><p rdf:parseType='Literal'><b z='&#9;' u:a='1' c=\"'\"><i/><!--c--></b> &gt;</p></A>",
    );
    let literal = r#""<b xmlns=\"http://e/\" xmlns:u=\"x:u\" c=\"'\" z=\"&#x9;\" u:a=\"1\"><i></i><!--c--></b> &gt;""#;
    assert!(ntmerge(&[], input).ok().contains(literal));
}

#[test]
fn repair_mends_iris_tags_and_escapes() {
    let scratch = Scratch::new();
    let lines = r#"<http://e/a b> <http://e/p> "x"@en_US .
<http://e/s> <http://e/p> "\uD83D\uDE00 C:\dir" .
<http://e/s> <http://e/p> "y"@123 .
"#;
    let expected = r#"<http://e/a%20b> <http://e/p> "x"@en-us . <http://e/s> <http://e/p> "😀 C:\\dir", "y" ."#;
    let description = "<rdf:Description rdf:about='http://e/a b' xml:lang='en_US' e:p='x'/>\
                       <rdf:Description rdf:about='http://e/s' e:p='😀 C:\\dir'><p xml:lang='123'>y</p></rdf:Description>";
    for input in [scratch.file("a.nt", lines), scratch.file("a.ttl", lines), scratch.file("a.rdf", xml(description))] {
        assert_eq!(ntmerge(&[&input], "").status, 1);
        assert_eq!(ntmerge(&["--repair", "--strict", &input], "").status, 1);
        let outcome = ntmerge(&["--repair", &input], "");
        assert!(outcome.stderr.contains("1 malformed-iri, 1 malformed-language-tag"), "{}", outcome.stderr);
        rdf::assert_graph(&outcome.ok(), expected);
    }
    assert_eq!(ntmerge(&["--repair"], "<x:s> <x:p> \"a \"b\" c\" .").ok(), "<x:s> <x:p> \"a \\\"b\\\" c\" .\n");
}

#[test]
fn every_spelling_of_turtle_reads_the_same_with_a_collection_after_it() {
    let objects = r#"1, -1.50, +1e0, 1.e1, .5, true, :true, a:, 'it"s', "\u00E9\'\t"@EN-gb, '''a''b
        "c"''', ""^^x:string, "1"^^<t>, <../r>, <\u0061>, _:b.c, :a%20b, :é·, :a\-b, [], [ a :C ; :q [ :r 1 ] ;; ] # .
        "#;
    let prefixes =
        "@base <http://e/a/b> . PREFIX : <http://e/> PREFIX a: <x:a> PREFIX x: <http://www.w3.org/2001/XMLSchema#>";
    for object in objects.split(", ") {
        let [plain, listed] = ["", "; :list ()"].map(|end| format!("{prefixes} [ :p {object} ] a:p {object} {end} ."));
        for turtle in [plain, listed] {
            rdf::assert_graph(&ntmerge(&["--no-sort", "--from", "ttl"], &turtle).ok(), &turtle);
        }
    }
}

#[test]
fn empty_brackets_may_hold_a_comment_and_names_several_dots() {
    rdf::assert_graph(&ntmerge(&["--from", "ttl"], "<x:s> <x:p> [ # none\n] .").ok(), "<x:s> <x:p> [] .");
    let listed = ntmerge(&["--from", "ttl"], "PREFIX : <x:> :s :p ( [ # none\n] :a..b ), :c...d.").ok();
    rdf::assert_graph(&listed, "<x:s> <x:p> ( [] <x:a..b> ), <x:c...d> .");
}

#[test]
fn a_language_string_without_a_language_is_a_mistake_in_every_format() {
    let datatype = "http://www.w3.org/1999/02/22-rdf-syntax-ns#langString";
    let line = format!("<http://e/s> <http://e/p> \"é\"^^<{datatype}> .");
    let description =
        xml(&format!("<rdf:Description rdf:about='http://e/s'><p rdf:datatype='{datatype}'>é</p></rdf:Description>"));
    for (format, input) in [("nt", &line), ("ttl", &line), ("rdfxml", &description)] {
        let outcome = ntmerge(&["--from", format], input);
        assert_eq!((outcome.status, outcome.text()), (1, ""), "{format}");
        assert_eq!(ntmerge(&["--from", format, "--repair"], input).ok(), GOOD);
    }
}

#[test]
fn turtle_past_a_limit_costs_its_statement() {
    let nested = |depth| format!("<x:s> <x:p> {}1{} .", "[ <x:p> ".repeat(depth), "]".repeat(depth));
    let prefixes = |count| (0..count).map(|n| format!("@prefix p{n}: <x:> .")).collect::<String>();
    let bases = |count| format!("@base <x:/> . {}", "@base <0123456/> .".repeat(count));
    for (below, past, limit) in [
        (nested(128), nested(129), "nesting-limit"),
        (prefixes(4096), prefixes(4097), "prefix-limit"),
        (bases(1023), bases(1024), "prefix-limit"),
    ] {
        let read = |start| ntmerge(&["--from", "ttl"], format!("{start}\n{GOOD}"));
        assert!(read(below).ok().contains(GOOD));
        let outcome = read(past);
        assert_eq!((outcome.status, outcome.text()), (1, GOOD));
        assert!(outcome.stderr.contains(&format!("lost: 1 {limit}")), "{}", outcome.stderr);
    }
}

#[test]
#[ignore = "slow"]
fn rdfxml_keeps_to_its_limits() {
    let long = "a".repeat(100_000);
    let chain =
        format!("<A xml:base='x:/{long}/'>{}{}</A>", "<p><A rdf:about='b'>".repeat(1000), "</A></p>".repeat(1000));
    let properties: String = (0..1000).map(|n| format!(" e:p{n}='1'")).collect();
    for (content, status, note) in
        [(chain, 1, "1 nesting-limit"), (format!("<A rdf:about='x:{long}'{properties}/>"), 0, "")]
    {
        let write = |out: &mut dyn io::Write| _ = out.write_all(xml(&content).as_bytes());
        let measured = run_measured("ntmerge", &["--check", "-j1"], write);
        assert!(measured.status == status && measured.stderr.contains(note), "{}", measured.stderr);
        assert!(measured.peak_mib < 64, "{} MiB", measured.peak_mib);
    }
}

#[test]
#[ignore = "slow"]
fn too_many_rdf_ids_to_check_are_reported() {
    let read = |count| {
        let nodes: String = (0..count).map(|n| format!("<A rdf:ID='i{n}'/>")).collect();
        ntmerge(&["--check", "--base", "http://e/"], xml(&nodes))
    };
    assert!(!read(200_000).stderr.contains("rdf-id-limit"));
    let outcome = read(200_100);
    assert!(outcome.status == 0 && outcome.stderr.contains("1 rdf-id-limit"), "{}", outcome.stderr);
}

/// Gives a few bytes at a time.
struct Trickle(io::Cursor<Vec<u8>>, usize);

impl Read for Trickle {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let size = out.len().min(self.1);
        self.0.read(&mut out[..size])
    }
}

fn convert(bytes: &[u8], format: Format, repair: bool, step: usize) -> (String, bool) {
    let (report, mut writer) = (&mut Report::default(), Writer::document(Format::NQuads, Vec::new()));
    let stream = Stream::plain(Trickle(io::Cursor::new(bytes.to_vec()), step));
    let reader = Reader::new(stream, format, None, None, &ReadOptions { repair, ..ReadOptions::default() }, report);
    let is_good = reader.read_into(&mut writer, report).unwrap();
    (String::from_utf8(writer.finish(report).unwrap()).unwrap(), is_good)
}

#[test]
fn damaged_text_gives_valid_lines_however_reads_split_it() {
    let trig = TRIG.to_owned();
    let (lines, is_good) = convert(trig.as_bytes(), Format::TriG, false, usize::MAX);
    assert!(is_good);
    rdf::assert_graph(&lines, &trig);
    let mut random = fastrand::Rng::with_seed(4);
    let strays = [
        "<", ">", "\"", "'", "\\", ".", " ", "\n", "\r", "@", "^^", "_:", "#", "{", "}", "[", "é", "\\u00", "%", "|",
        "PREFIX ",
    ];
    for round in 0..1500 {
        let (format, text) = if round % 2 == 0 { (Format::TriG, &trig) } else { (Format::NQuads, &lines) };
        let mut bytes = text.clone().into_bytes();
        for _ in 0..random.usize(..4) {
            let at = random.usize(..bytes.len() - 1);
            bytes.splice(at..at + random.usize(..2), strays[random.usize(..strays.len())].bytes());
        }
        let (repair, shown) = (random.bool(), String::from_utf8_lossy(&bytes));
        let whole = convert(&bytes, format, repair, usize::MAX);
        assert_eq!(convert(&bytes, format, repair, random.usize(1..9)), whole, "{shown}");
        let quads = rdf::parse_lines(&whole.0).unwrap_or_else(|error| panic!("{error} from {shown}"));
        if let (Format::NQuads, Ok(expected)) = (format, rdf::parse_lines(&bytes)) {
            assert_eq!(quads, expected, "{shown}");
        }
    }
}
