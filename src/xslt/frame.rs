//! The messages between a processor and its worker: a NUL, a tag, a length and so many bytes.
//!
//! The worker's standard error is the same socket. So the text before a NUL is what libxslt had
//! to say since the last message.

use std::io::{self, BufRead, Read, Write};

/// How much of libxslt's own text is kept.
const REMARKS_LIMIT: usize = 4 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tag {
    /// To the worker: the URL of a stylesheet. `Url` and `Document` follow, for the source.
    Apply,
    /// A document's URL. From the worker, it asks for that document.
    Url,
    /// To the worker: XML in UTF-8, or nothing if it is refused.
    Document,
    /// A piece of the result.
    Output,
    /// The result is complete.
    Done,
    /// The stylesheet could not be compiled.
    Invalid,
    /// The transformation failed.
    Failed,
    /// Why libxslt could not be loaded.
    Unavailable,
}

impl Tag {
    const ALL: [Self; 8] = [
        Self::Apply,
        Self::Url,
        Self::Document,
        Self::Output,
        Self::Done,
        Self::Invalid,
        Self::Failed,
        Self::Unavailable,
    ];
}

/// The caller flushes, since each write wakes the other process.
pub(super) fn send(out: &mut dyn Write, tag: Tag, payload: &[u8]) -> io::Result<()> {
    let [a, b, c, d] = u32::try_from(payload.len()).map_err(io::Error::other)?.to_le_bytes();
    out.write_all(&[0, tag as u8, a, b, c, d])?;
    out.write_all(payload)
}

/// The next message, which may be `limit` bytes long. The text before it is added to `remarks`.
pub(super) fn receive(input: &mut dyn BufRead, limit: usize, remarks: &mut Vec<u8>) -> io::Result<(Tag, Vec<u8>)> {
    let mut is_text = true;
    while is_text {
        let count = input.take(REMARKS_LIMIT as u64).read_until(0, remarks)?;
        is_text = count > 0 && remarks.pop_if(|last| *last == 0).is_none();
        // The first remarks name a fault, and the last ones what ended the run.
        if remarks.len() > 2 * REMARKS_LIMIT {
            remarks.drain(REMARKS_LIMIT..remarks.len() - REMARKS_LIMIT);
        }
    }
    let mut head = [0; 5];
    input.read_exact(&mut head)?;
    let [tag, length @ ..] = head;
    let length = u32::from_le_bytes(length) as usize;
    let tag = Tag::ALL.get(usize::from(tag)).filter(|_| length <= limit).ok_or(io::ErrorKind::InvalidData)?;
    let mut payload = vec![0; length];
    input.read_exact(&mut payload)?;
    Ok((*tag, payload))
}
