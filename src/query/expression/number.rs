//! The numeric types of XML Schema, and their promotion.

use std::cmp::Ordering;
use std::fmt;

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
            "integer" | "long" | "int" | "short" | "byte" | "nonNegativeInteger" | "positiveInteger"
            | "nonPositiveInteger" | "negativeInteger" | "unsignedLong" | "unsignedInt" | "unsignedShort"
            | "unsignedByte" => |text| {
                let as_decimal = || Self::parse_decimal(text).filter(|_| !text.contains('.'));
                text.parse().ok().map(Self::Integer).or_else(as_decimal)
            },
            "decimal" => Self::parse_decimal,
            "float" => |text| text.parse().ok().map(Self::Float),
            "double" => |text| text.parse().ok().map(Self::Double),
            _ => return None,
        })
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
                Operator::Multiply => a.checked_mul(b),
                Operator::Divide => a.checked_div(b),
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
