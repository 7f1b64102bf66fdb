//! The numeric types of XML Schema, and their promotion.

use std::cmp::Ordering;
use std::fmt;
use std::ops::RangeBounds;
use std::str::FromStr;

use oxrdf::vocab::xsd;
use oxsdatatypes::{Decimal, Double, Float, Integer};

#[derive(Clone, Copy)]
pub(crate) enum Number {
    Integer(Integer),
    Decimal(Decimal),
    Float(Float),
    Double(Double),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
}

impl Number {
    pub(crate) fn integer(value: i64) -> Self {
        Self::Integer(value.into())
    }

    /// How to read the datatype with this name in the XML Schema namespace, if it is numeric.
    pub(super) fn parser(name: &str) -> Option<fn(&str) -> Option<Self>> {
        Some(match name {
            "integer" => |text| Self::parse_integer(text, ..),
            "long" => |text| Self::parse_integer(text, -(1 << 63)..1 << 63),
            "int" => |text| Self::parse_integer(text, -(1 << 31)..1 << 31),
            "short" => |text| Self::parse_integer(text, -(1 << 15)..1 << 15),
            "byte" => |text| Self::parse_integer(text, -(1 << 7)..1 << 7),
            "unsignedLong" => |text| Self::parse_integer(text, 0..1 << 64),
            "unsignedInt" => |text| Self::parse_integer(text, 0..1 << 32),
            "unsignedShort" => |text| Self::parse_integer(text, 0..1 << 16),
            "unsignedByte" => |text| Self::parse_integer(text, 0..1 << 8),
            "nonNegativeInteger" => |text| Self::parse_integer(text, 0..),
            "positiveInteger" => |text| Self::parse_integer(text, 1..),
            "nonPositiveInteger" => |text| Self::parse_integer(text, ..=0),
            "negativeInteger" => |text| Self::parse_integer(text, ..0),
            "decimal" => Self::parse_decimal,
            "float" => |text| parse_floating(text).map(Self::Float),
            "double" => |text| parse_floating(text).map(Self::Double),
            _ => return None,
        })
    }

    fn parse_integer(text: &str, range: impl RangeBounds<i128>) -> Option<Self> {
        if let Ok(number) = text.parse::<i64>() {
            return range.contains(&number.into()).then(|| Self::integer(number));
        }
        let number = Self::parse_decimal(text).filter(|_| !text.contains('.'))?;
        range.contains(&text.parse().unwrap_or(number.to_f64() as i128)).then_some(number)
    }

    /// A decimal with too many digits is better compared roughly than not at all.
    fn parse_decimal(text: &str) -> Option<Self> {
        let is_decimal = || text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'+' | b'-'));
        text.parse().ok().map(Self::Decimal).or_else(|| text.parse().ok().filter(|_| is_decimal()).map(Self::Double))
    }

    pub(super) fn datatype(self) -> &'static str {
        match self {
            Self::Integer(_) => xsd::INTEGER,
            Self::Decimal(_) => xsd::DECIMAL,
            Self::Float(_) => xsd::FLOAT,
            Self::Double(_) => xsd::DOUBLE,
        }
        .as_str()
    }

    pub(super) fn to_decimal(self) -> Option<Decimal> {
        match self {
            Self::Integer(number) => Some(number.into()),
            Self::Decimal(number) => Some(number),
            Self::Float(_) | Self::Double(_) => None,
        }
    }

    pub(super) fn to_f64(self) -> f64 {
        match self {
            Self::Integer(number) => Double::from(number).into(),
            Self::Decimal(number) => Double::from(number).into(),
            Self::Float(number) => number.into(),
            Self::Double(number) => number.into(),
        }
    }

    /// Both as floating-point numbers of the wider type, and whether that is `xsd:double`.
    fn promote(self, other: Self) -> (f64, f64, bool) {
        let is_double = matches!(self, Self::Double(_)) || matches!(other, Self::Double(_));
        let round = |number: Self| if is_double { number.to_f64() } else { f64::from(number.to_f64() as f32) };
        (round(self), round(other), is_double)
    }

    pub(super) fn compare(self, other: Self) -> Option<Ordering> {
        if let Some((a, b)) = self.to_decimal().zip(other.to_decimal()) {
            return Some(a.cmp(&b));
        }
        let (a, b, _) = self.promote(other);
        a.partial_cmp(&b)
    }

    /// `None` on overflow, and on division of an exact number by zero.
    pub(crate) fn apply(self, operator: Operator, other: Self) -> Option<Self> {
        if let (Self::Integer(a), Self::Integer(b)) = (self, other) {
            match operator {
                Operator::Add => return a.checked_add(b).map(Self::Integer),
                Operator::Subtract => return a.checked_sub(b).map(Self::Integer),
                Operator::Multiply => return a.checked_mul(b).map(Self::Integer),
                Operator::Divide => {}
            }
        }
        if let Some((a, b)) = self.to_decimal().zip(other.to_decimal()) {
            return match operator {
                Operator::Add => a.checked_add(b),
                Operator::Subtract => a.checked_sub(b),
                Operator::Multiply => product(units(a), units(b)).map(from_units),
                Operator::Divide => a.checked_div(b).or_else(|| quotient(units(a), units(b)).map(from_units)),
            }
            .map(Self::Decimal);
        }
        let (a, b, is_double) = self.promote(other);
        let result = match operator {
            Operator::Add => a + b,
            Operator::Subtract => a - b,
            Operator::Multiply => a * b,
            Operator::Divide => a / b,
        };
        Some(if is_double { Self::Double(result.into()) } else { Self::Float((result as f32).into()) })
    }
}

/// Rust also takes words such as `infinity` and `nan` for numbers.
fn parse_floating<T: FromStr>(text: &str) -> Option<T> {
    let is_word = text.ends_with(|last: char| last.is_ascii_alphabetic());
    text.parse().ok().filter(|_| !is_word || matches!(text, "INF" | "+INF" | "-INF" | "NaN"))
}

/// A decimal is a whole number of units, and 1 has this many.
const ONE: i128 = 10i128.pow(PLACES);
const PLACES: u32 = 18;

fn units(decimal: Decimal) -> i128 {
    i128::from_be_bytes(decimal.to_be_bytes())
}

fn from_units(units: i128) -> Decimal {
    Decimal::from_be_bytes(units.to_be_bytes())
}

/// Cuts off further places, as XPath asks. `Decimal` fails if there are any.
fn product(a: i128, b: i128) -> Option<i128> {
    let (whole, part) = (a / ONE, a % ONE);
    whole.checked_mul(b)?.checked_add(part.checked_mul(b / ONE)?)?.checked_add(part * (b % ONE) / ONE)
}

/// Long division, for the divisors with many places that `Decimal` fails on.
fn quotient(a: i128, b: i128) -> Option<i128> {
    let (mut quotient, mut rest) = (a.checked_div(b)?, a % b);
    for _ in 0..PLACES {
        rest = rest.checked_mul(10)?;
        (quotient, rest) = (quotient.checked_mul(10)?.checked_add(rest / b)?, rest % b);
    }
    Some(quotient)
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(number) => number.fmt(f),
            Self::Decimal(number) => number.fmt(f),
            Self::Float(number) => number.fmt(f),
            Self::Double(number) => number.fmt(f),
        }
    }
}
