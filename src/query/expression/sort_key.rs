//! Bytes that sort as ORDER BY does (SPARQL 1.1, 15.1). No key is a prefix of another.

use super::value::{Meaning, Value};

/// Appends the key of a value, or of an error or an unbound variable.
pub(crate) fn push_sort_key(out: &mut Vec<u8>, value: Option<&Value<'_>>) {
    match value.map(Value::meaning) {
        None => out.push(0),
        Some(Meaning::Blank(label)) => push_texts(out, 1, &[label]),
        Some(Meaning::Iri(iri)) => push_texts(out, 2, &[iri]),
        Some(Meaning::Number(number)) => {
            // Adding zero turns -0 into 0. The decimal settles what a double is too coarse for.
            let bits = (number.to_f64() + 0.0).to_bits();
            out.push(3);
            out.extend((if bits >> 63 == 1 { !bits } else { bits | 1 << 63 }).to_be_bytes());
            let exact = number.to_decimal().or_else(|| oxsdatatypes::Double::from(number.to_f64()).try_into().ok());
            push_decimal(out, &exact.unwrap_or_default().to_be_bytes());
        }
        Some(Meaning::Boolean(truth)) => out.extend([4, truth.into()]),
        Some(Meaning::DateTime(time)) => push_time(out, time.to_be_bytes()),
        Some(Meaning::Date(date)) => push_time(out, date.to_be_bytes()),
        Some(Meaning::String(text)) => push_texts(out, 6, &[text, ""]),
        Some(Meaning::Tagged(text, suffix) | Meaning::Opaque(text, suffix)) => push_texts(out, 6, &[text, suffix]),
    }
}

/// Appends bytes that values share if they are equal, and seldom otherwise.
pub(crate) fn push_equality_key(out: &mut Vec<u8>, value: &Value<'_>) {
    match value.number() {
        // Numbers are compared no more coarsely than as floats.
        Some(number) => out.extend((number.to_f64() as f32 + 0.0).to_be_bytes()),
        None => push_sort_key(out, Some(value)),
    }
}

/// A time's bytes open with its seconds on the time line.
fn push_time(out: &mut Vec<u8>, bytes: [u8; 18]) {
    out.push(5);
    push_decimal(out, &bytes[..16]);
}

fn push_decimal(out: &mut Vec<u8>, twos_complement: &[u8]) {
    out.push(twos_complement[0] ^ 0x80);
    out.extend_from_slice(&twos_complement[1..]);
}

/// UTF-8 never has the byte 0xFF, so every byte can move up to leave 0 for the end.
fn push_texts(out: &mut Vec<u8>, rank: u8, texts: &[&str]) {
    out.push(rank);
    for text in texts {
        out.extend(text.bytes().map(|byte| byte + 1));
        out.push(0);
    }
}
