//! A page gives the same text however it was saved.

use encoding_rs::{EUC_KR, Encoding, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};

use crate::body;
use crate::support::run;

const RUSSIAN: &str = "Съешь же ещё этих мягких французских булок да выпей чаю";

fn encoded(encoding: &'static Encoding, text: &str) -> Vec<u8> {
    encoding.encode(text).0.into_owned()
}

#[test]
fn marks_and_line_ends_change_nothing_not_even_the_id() {
    let clean = "<pre>\né\n€</pre>\n";
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    let variants = [
        format!("\u{FEFF}{clean}").into_bytes(),
        clean.replace('\n', "\r\n").into_bytes(),
        clean.replace('\n', "\r").into_bytes(),
        utf16(&format!("\u{FEFF}{clean}"), u16::to_be_bytes),
        utf16(clean, u16::to_le_bytes),
    ];
    for variant in variants {
        assert_eq!(run::<&str>("pyx", &[], variant).ok(), run::<&str>("pyx", &[], clean).ok());
    }
}

#[test]
fn undeclared_encodings_are_detected() {
    for (encoding, text) in [
        (WINDOWS_1251, RUSSIAN),
        (SHIFT_JIS, "これは日本語の文章です。"),
        (EUC_KR, "이것은 한국어 문장입니다"),
        (WINDOWS_1252, "un café"),
    ] {
        assert_eq!(body(&[], encoded(encoding, text)), text);
    }
}

#[test]
fn a_stray_or_cut_byte_does_not_spoil_undeclared_utf8() {
    assert_eq!(body(&[], [RUSSIAN.as_bytes(), b"\xFF!"].concat()), format!("{RUSSIAN}\u{FFFD}!"));
    assert_eq!(body(&[], &"é€".as_bytes()[..4]), "é\u{FFFD}");
}

#[test]
fn a_late_meta_changes_the_encoding() {
    let late = format!("<!--{}--><meta charset=windows-1251>", " ".repeat(2000));
    assert_eq!(body(&[], [late.as_bytes(), b"\xD0\xB8"].concat()), "Рё");
    assert_eq!(body(&[], b"<script>'<meta charset=koi8-r>'</script><meta charset=latin1>\xE9"), "é");
}

#[test]
fn the_flag_overrides_the_page_but_not_a_mark() {
    assert_eq!(body(&["--encoding=cp1251"], b"<meta charset=utf-8>\xE8"), "и");
    assert_eq!(body(&["--encoding=cp1251"], "\u{FEFF}é"), "é");
    assert_eq!(run("soup2xml", &["--encoding=nonsense"], "").status, 2);
}

#[test]
fn the_choice_waits_for_the_first_byte_outside_ascii() {
    let ascii = "x".repeat(10 << 20);
    assert!(body(&[], format!("{ascii}{RUSSIAN}")).ends_with(RUSSIAN));
    assert!(body(&[], encoded(WINDOWS_1251, &format!("{ascii} {RUSSIAN}"))).ends_with(RUSSIAN));
}

#[test]
fn every_byte_of_a_single_byte_encoding() {
    let bytes: Vec<u8> =
        (0xA0..=0xFF).flat_map(|byte| [&b"x".repeat(usize::from(byte) % 40)[..], &[byte]].concat()).collect();
    for label in
        ["ibm866", "iso-8859-3", "koi8-u", "macintosh", "windows-874", "windows-1252", "windows-1255", "x-user-defined"]
    {
        let (expected, has_bad_bytes) =
            Encoding::for_label(label.as_bytes()).unwrap().decode_without_bom_handling(&bytes);
        let outcome = run("soup2xml", &["--encoding", label], &bytes);
        assert_eq!(outcome.stderr.contains("undecodable-bytes"), has_bad_bytes, "{label}");
        assert_eq!(crate::text_of(&outcome.ok()), expected, "{label}");
    }
}

#[test]
fn html_output_declares_its_own_encoding() {
    for meta in ["<meta charset=windows-1251>", "<meta http-equiv=content-type content='text/html;charset=cp1251'>"] {
        for encoding in ["utf-8", "koi8-r", "cp1251", "ascii", "utf-16"] {
            let page = encoded(WINDOWS_1251, &format!("{meta}{RUSSIAN}"));
            assert_eq!(body(&[], run("soup2xml", &["--html", "--output-encoding", encoding], page).stdout), RUSSIAN);
        }
    }
}
