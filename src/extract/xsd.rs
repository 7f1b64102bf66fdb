//! The XML Schema datatypes that a value's form can imply.

use crate::rdf::vocabulary::XSD_INTEGER;

pub(super) const BOOLEAN: &str = "http://www.w3.org/2001/XMLSchema#boolean";
pub(super) const DOUBLE: &str = "http://www.w3.org/2001/XMLSchema#double";

/// The datatype of the value of a `data` or `meter` element.
pub(super) fn numeric_type(value: &str) -> Option<&'static str> {
    let unsigned = value.strip_prefix(['+', '-']).unwrap_or(value);
    if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        return None;
    }
    if unsigned.bytes().all(|byte| byte.is_ascii_digit()) {
        Some(XSD_INTEGER)
    } else {
        value.parse::<f64>().ok().map(|_| DOUBLE)
    }
}

/// The datatype of the value of a `time` element.
pub(super) fn temporal_type(value: &str) -> Option<&'static str> {
    use oxsdatatypes::{Date, DateTime, Duration, GYear, GYearMonth, Time};
    fn is<T: std::str::FromStr>(value: &str) -> bool {
        value.parse::<T>().is_ok()
    }
    Some(match value {
        _ if value.contains('P') => is::<Duration>(value).then_some("http://www.w3.org/2001/XMLSchema#duration")?,
        _ if value.contains('T') => is::<DateTime>(value).then_some("http://www.w3.org/2001/XMLSchema#dateTime")?,
        _ if is::<Date>(value) => "http://www.w3.org/2001/XMLSchema#date",
        _ if is::<Time>(value) => "http://www.w3.org/2001/XMLSchema#time",
        _ if is::<GYearMonth>(value) => "http://www.w3.org/2001/XMLSchema#gYearMonth",
        _ if is::<GYear>(value) => "http://www.w3.org/2001/XMLSchema#gYear",
        _ => return None,
    })
}
