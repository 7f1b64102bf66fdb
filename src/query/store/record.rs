//! Rows as bytes. A record is a series of fields, each after its length.

/// Appends a number in groups of seven bits, the lowest first.
#[inline]
pub(crate) fn push_number(out: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

/// Takes a number off the front of `bytes`, if it is all there.
#[inline]
pub(crate) fn take_number(bytes: &mut &[u8]) -> Option<usize> {
    let mut number = 0;
    for (index, &byte) in bytes.iter().enumerate() {
        number |= usize::from(byte & 0x7F) << (7 * index);
        if byte < 0x80 {
            *bytes = &bytes[index + 1..];
            return Some(number);
        }
    }
    None
}

#[inline]
pub(crate) fn push_field(out: &mut Vec<u8>, field: &[u8]) {
    push_number(out, field.len());
    out.extend_from_slice(field);
}

/// Replaces `out` with a record of these `slots` of `row`.
#[inline]
pub(crate) fn set_record(out: &mut Vec<u8>, row: &[&[u8]], slots: &[usize]) {
    out.clear();
    slots.iter().for_each(|&slot| push_field(out, row[slot]));
}

/// The whole fields at the front of some bytes, and what is left after them.
#[derive(Clone)]
pub(crate) struct Fields<'a>(pub &'a [u8]);

impl<'a> Iterator for Fields<'a> {
    type Item = &'a [u8];

    #[inline]
    fn next(&mut self) -> Option<&'a [u8]> {
        let mut rest = self.0;
        let length = take_number(&mut rest)?;
        let field;
        (field, self.0) = rest.split_at_checked(length)?;
        Some(field)
    }
}
