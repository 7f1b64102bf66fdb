//! Decodes single-byte encodings without a branch for each byte.
//!
//! encoding_rs changes loops at each space between two words of Cyrillic, Greek or Thai, which took
//! half of the time for such a page. The table is still its own.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

use crate::scan::WIDTH;

/// Set in the length of a byte that the encoding does not have.
const UNMAPPED: u8 = 0x80;

/// For each byte, up to three of UTF-8 and then their number.
pub(super) struct SingleByte(Box<[[u8; 4]; 256]>);

impl SingleByte {
    pub(super) fn new(encoding: &'static Encoding) -> Self {
        let bytes: [u8; 256] = std::array::from_fn(|byte| byte as u8);
        let mut table = Box::new([[0; 4]; 256]);
        for (entry, character) in table.iter_mut().zip(encoding.decode_without_bom_handling(&bytes).0.chars()) {
            let flag = if character == char::REPLACEMENT_CHARACTER { UNMAPPED } else { 0 };
            entry[3] = character.encode_utf8(entry).len() as u8 | flag;
        }
        Self(table)
    }

    /// The text of `bytes`, which is made in `buffer`, and whether some became U+FFFD.
    pub(super) fn decode<'b>(&self, bytes: &[u8], buffer: &'b mut Vec<u8>) -> (Cow<'b, str>, bool) {
        buffer.resize(buffer.len().max(3 * bytes.len() + 1), 0);
        let (buffer, mut len, mut flags) = (&mut buffer[..], 0, 0);
        for block in bytes.chunks(WIDTH) {
            if let Some(ascii) = block.first_chunk::<WIDTH>().filter(|block| block.is_ascii()) {
                buffer[len..len + WIDTH].copy_from_slice(ascii);
                len += WIDTH;
                continue;
            }
            for &byte in block {
                let entry = self.0[usize::from(byte)];
                buffer[len..len + 4].copy_from_slice(&entry);
                len += usize::from(entry[3] & !UNMAPPED);
                flags |= entry[3];
            }
        }
        (UTF_8.decode_without_bom_handling(&buffer[..len]).0, flags & UNMAPPED != 0)
    }
}
