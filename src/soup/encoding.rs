//! Finding a page's encoding from its bytes (HTML §13.2.3.2).

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252, X_USER_DEFINED};

/// How far the standard's prescan looks.
pub(crate) const PRESCAN: usize = 1024;
/// The detector is slow, and sure enough after this many bytes outside ASCII.
const DETECTOR_SAMPLE: usize = 4096;

/// The encoding that a declaration inside the page means: one that was read as ASCII is not UTF-16.
pub(crate) fn declared(label: &[u8]) -> Option<&'static Encoding> {
    Encoding::for_label(label).map(|encoding| match encoding {
        _ if encoding == UTF_16BE || encoding == UTF_16LE => UTF_8,
        _ if encoding == X_USER_DEFINED => WINDOWS_1252,
        _ => encoding,
    })
}

/// The label in a `Content-Type` value: "extracting a character encoding from a meta element".
pub(crate) fn charset_label(mut content: &[u8]) -> Option<&[u8]> {
    loop {
        let start = content.windows("charset".len()).position(|word| word.eq_ignore_ascii_case(b"charset"))?;
        content = content[start + "charset".len()..].trim_ascii_start();
        return match content.strip_prefix(b"=").map(<[u8]>::trim_ascii_start) {
            None => continue,
            Some([quote @ (b'"' | b'\''), rest @ ..]) => Some(&rest[..memchr::memchr(*quote, rest)?]),
            Some(rest) => rest.split(|&byte| byte == b';' || byte.is_ascii_whitespace()).next(),
        };
    }
}

/// UTF-16 without a byte order mark, if the page opens with `<` in it.
pub(crate) fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    match bytes {
        [b'<', 0, 1..0x80, 0, ..] => Some(UTF_16LE),
        [0, b'<', 0, 1..0x80, ..] => Some(UTF_16BE),
        _ => None,
    }
}

/// The encoding that an XML declaration names: "get an XML encoding".
pub(crate) fn of_xml_declaration(bytes: &[u8]) -> Option<&'static Encoding> {
    declared(xml_declaration_label(bytes)?)
}

pub(crate) fn xml_declaration_label(bytes: &[u8]) -> Option<&[u8]> {
    let declaration = bytes.trim_ascii_start().strip_prefix(b"<?xml")?;
    let declaration = &declaration[..memchr::memchr(b'>', declaration)?];
    let rest = &declaration[memchr::memmem::find(declaration, b"encoding")? + "encoding".len()..];
    match rest.trim_ascii_start().strip_prefix(b"=")?.trim_ascii_start() {
        [quote @ (b'"' | b'\''), rest @ ..] => Some(&rest[..memchr::memchr(*quote, rest)?]),
        _ => None,
    }
}

/// "Prescan a byte stream to determine its encoding": the first `meta` that names one.
pub(crate) fn prescan(mut bytes: &[u8]) -> Option<&'static Encoding> {
    loop {
        bytes = &bytes[memchr::memchr(b'<', bytes)? + 1..];
        match bytes {
            [b'!', b'-', b'-', ..] => bytes = &bytes[memchr::memmem::find(bytes, b"-->")?..],
            [b'm' | b'M', b'e' | b'E', b't' | b'T', b'a' | b'A', next, ..]
                if next.is_ascii_whitespace() || *next == b'/' =>
            {
                bytes = &bytes[5..];
                if let Some(encoding) = of_meta(&mut bytes).filter(|_| !bytes.is_empty()) {
                    return Some(encoding);
                }
            }
            [b'/', first, ..] | [first, ..] if first.is_ascii_alphabetic() => {
                bytes = &bytes[bytes.iter().position(|&byte| byte == b'>' || byte.is_ascii_whitespace())?..];
                while attribute(&mut bytes).is_some() {}
            }
            [b'!' | b'/' | b'?', ..] => bytes = &bytes[memchr::memchr(b'>', bytes)?..],
            _ => {}
        }
    }
}

fn of_meta(bytes: &mut &[u8]) -> Option<&'static Encoding> {
    let (mut pragma, mut content, mut charset) = (None, None, None);
    while let Some((name, value)) = attribute(bytes) {
        for (wanted, found) in [("http-equiv", &mut pragma), ("content", &mut content), ("charset", &mut charset)] {
            if name.eq_ignore_ascii_case(wanted.as_bytes()) {
                found.get_or_insert(value);
            }
        }
    }
    declared(charset.or_else(|| pragma_label(pragma?, content?))?)
}

/// The label in `<meta http-equiv="Content-Type" content="…">`.
pub(crate) fn pragma_label<'a>(http_equiv: &[u8], content: &'a [u8]) -> Option<&'a [u8]> {
    charset_label(content).filter(|_| http_equiv.eq_ignore_ascii_case(b"content-type"))
}

/// "Get an attribute".
fn attribute<'a>(bytes: &mut &'a [u8]) -> Option<(&'a [u8], &'a [u8])> {
    fn take_until<'a>(bytes: &mut &'a [u8], skip: usize, stop: impl Fn(u8) -> bool) -> &'a [u8] {
        let taken;
        (taken, *bytes) =
            bytes.split_at(bytes[skip..].iter().position(|&byte| stop(byte)).map_or(bytes.len(), |at| skip + at));
        taken
    }
    take_until(bytes, 0, |byte| byte != b'/' && !byte.is_ascii_whitespace());
    bytes.first().filter(|&&byte| byte != b'>')?;
    let name = take_until(bytes, 1, |byte| matches!(byte, b'=' | b'/' | b'>') || byte.is_ascii_whitespace());
    let Some(rest) = bytes.trim_ascii_start().strip_prefix(b"=") else { return Some((name, b"")) };
    *bytes = rest.trim_ascii_start();
    let value = match **bytes {
        [quote @ (b'"' | b'\''), ..] => {
            let value = &take_until(bytes, 1, |byte| byte == quote)[1..];
            *bytes = bytes.get(1..)?;
            value
        }
        _ => take_until(bytes, 0, |byte| byte == b'>' || byte.is_ascii_whitespace()),
    };
    Some((name, value))
}

/// Whether `bytes` are UTF-8, apart from a character that is cut off at the end.
pub(crate) fn is_utf8(bytes: &[u8]) -> bool {
    let rest = &bytes[Encoding::utf8_valid_up_to(bytes)..];
    // A lone last byte is more likely a letter of a legacy encoding, unless UTF-8 came before it.
    rest.is_empty()
        || (str::from_utf8(rest).is_err_and(|error| error.error_len().is_none())
            && (rest.len() > 1 || !bytes[..bytes.len() - 1].is_ascii()))
}

/// Guesses the legacy encoding of a page that declares none.
pub(crate) fn guess(bytes: &[u8], address: Option<&str>) -> &'static Encoding {
    // One stray byte in a UTF-8 page should not turn all its other characters into mojibake.
    let (sound, stray) = bytes.utf8_chunks().fold((0, 0), |(sound, stray), chunk| {
        (
            sound + chunk.valid().bytes().filter(|&byte| byte >= 0xC0).count(),
            stray + usize::from(!chunk.invalid().is_empty()),
        )
    });
    if sound > 4 * stray {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let (mut rest, mut sampled) = (bytes, 0);
    // Only stretches with bytes outside ASCII tell anything. `<` is never part of a longer character.
    while sampled < DETECTOR_SAMPLE && Encoding::ascii_valid_up_to(rest) < rest.len() {
        let first = Encoding::ascii_valid_up_to(rest);
        let end = memchr::memchr(b'<', &rest[first..])
            .map_or(rest.len(), |at| first + at + 1)
            .min(first + 16 * DETECTOR_SAMPLE);
        detector.feed(&rest[first.saturating_sub(8)..end], false);
        sampled += rest[first..end].iter().filter(|byte| !byte.is_ascii()).count();
        rest = &rest[end..];
    }
    let url = address.and_then(|address| url::Url::parse(address).ok());
    let domain = url.as_ref().and_then(|url| url.domain()?.rsplit('.').next());
    let domain = domain
        .filter(|domain| domain.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-'));
    detector.guess(domain.map(str::as_bytes), Utf8Detection::Deny)
}
