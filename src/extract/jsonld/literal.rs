//! The lexical forms of JSON's numbers, and of JSON literals (JSON-LD 1.1 API §8.6, RFC 8785).

use std::borrow::Cow;
use std::fmt::Write;

use super::json::{Kind, Value};
use crate::extract::xsd;
use crate::rdf::vocabulary::XSD_INTEGER;

/// A number's canonical form, and its datatype unless it has one already.
pub(super) fn number<'a>(text: &'a str, datatype: Option<&'a str>) -> (Cow<'a, str>, &'a str) {
    let digits = text.strip_prefix('-').unwrap_or(text);
    let may_be_integer = datatype != Some(xsd::DOUBLE);
    if may_be_integer && digits.len() <= 21 && digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return (if digits == "0" { digits } else { text }.into(), datatype.unwrap_or(XSD_INTEGER));
    }
    let value: f64 = text.parse().unwrap_or_default();
    if may_be_integer && value.fract() == 0.0 && value.abs() < 1e21 {
        return ((value as i128).to_string().into(), datatype.unwrap_or(XSD_INTEGER));
    }
    let form = match format!("{value:E}") {
        form if value.is_infinite() => form.to_uppercase(),
        form if form.contains('.') => form,
        form => form.replace('E', ".0E"),
    };
    (form.into(), datatype.unwrap_or(xsd::DOUBLE))
}

/// Appends `value` in the JSON Canonicalization Scheme. `None` if it nests deeper than `depth`.
pub(super) fn canonical_json(value: Value<'_>, depth: usize, out: &mut String) -> Option<()> {
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    match value.kind() {
        Kind::Array => {
            out.push('[');
            for (index, item) in value.items().enumerate() {
                out.push_str(if index > 0 { "," } else { "" });
                canonical_json(item, depth.checked_sub(1)?, out)?;
            }
            out.push(']');
        }
        Kind::Object => {
            let mut members: Vec<_> = value.members().collect();
            // Of members with one key, the last counts.
            members.reverse();
            members.sort_by(|a, b| a.0.encode_utf16().cmp(b.0.encode_utf16()));
            members.dedup_by_key(|member| member.0);
            out.push('{');
            for (index, (key, member)) in members.into_iter().enumerate() {
                out.extend([if index > 0 { "," } else { "" }, &quoted(key), ":"]);
                canonical_json(member, depth.checked_sub(1)?, out)?;
            }
            out.push('}');
        }
        Kind::String => out.push_str(&quoted(value.text())),
        Kind::Number => push_as_ecmascript(value.text(), out),
        _ => out.push_str(value.text()),
    }
    Some(())
}

fn push_as_ecmascript(number: &str, out: &mut String) {
    let value: f64 = number.parse().unwrap_or_default();
    match value.abs() {
        0.0 => out.push('0'),
        f64::INFINITY => out.push_str(number),
        1e-6..1e21 => write!(out, "{value}").expect("a string takes any text"),
        size => out.push_str(&format!("{value:e}").replace('e', if size < 1.0 { "e" } else { "e+" })),
    }
}
