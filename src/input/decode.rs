//! From a page's bytes to UTF-8 with LF line ends, a window at a time.

use std::borrow::Cow;
use std::io::Read;

use encoding_rs::{CoderResult, Decoder, Encoding, UTF_8, WINDOWS_1252};

use super::single_byte::SingleByte;
use super::{Body, PageFormat, PageHints};
use crate::soup::encoding;

/// Bytes are decoded in pieces of this size, so the result does not depend on how reads split them.
const PIECE: usize = 64 << 10;

/// A page's encoding, and whether a `meta` element may still change it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Certain(&'static Encoding),
    Tentative(&'static Encoding),
    /// Nothing is declared, and all is ASCII so far.
    Open,
}

impl Verdict {
    /// The encoding sniffing algorithm, or XML's rules, on the first bytes of a page.
    pub(crate) fn of(head: &[u8], hints: &PageHints) -> Self {
        let marked = Encoding::for_bom(head).map(|(encoding, _)| encoding);
        if let Some(encoding) = marked.or(hints.charset).or_else(|| encoding::unmarked_utf16(head)) {
            return Self::Certain(encoding);
        }
        let start = &head[..head.len().min(encoding::PRESCAN)];
        if hints.format != PageFormat::Html {
            return Self::Certain(encoding::of_xml_declaration(start).unwrap_or(UTF_8));
        }
        match encoding::prescan(start).or_else(|| encoding::of_xml_declaration(start)) {
            Some(encoding) => Self::Tentative(encoding),
            None if head.is_ascii() => Self::Open,
            None => Self::Tentative(detect(head, hints.address.as_deref())),
        }
    }

    pub(crate) fn encoding(self) -> &'static Encoding {
        match self {
            Self::Certain(encoding) | Self::Tentative(encoding) => encoding,
            Self::Open => WINDOWS_1252,
        }
    }
}

/// A late `meta` is cheaper to find than a guess is to make.
fn detect(bytes: &[u8], address: Option<&str>) -> &'static Encoding {
    if encoding::is_utf8(bytes) {
        UTF_8
    } else {
        encoding::prescan(bytes).unwrap_or_else(|| encoding::guess(bytes, address))
    }
}

/// The text of a page. Until more than its head is read, it can start over in another encoding.
pub(crate) struct PageText<'a> {
    head: Cow<'a, [u8]>,
    rest: Option<&'a mut (dyn Read + Send)>,
    at: usize,
    verdict: Verdict,
    decoder: Decoder,
    after_cr: bool,
    has_bad_bytes: bool,
}

impl<'a> PageText<'a> {
    /// Reads the first `head_size` bytes and finds the encoding.
    pub(crate) fn new(body: Body<'a>, hints: &PageHints, head_size: usize) -> Self {
        let (head, rest) = body.split(head_size);
        super::allocator::prepare_for_page(head.len());
        let verdict = Verdict::of(&head, hints);
        Self {
            head,
            rest,
            at: 0,
            verdict,
            decoder: verdict.encoding().new_decoder_with_bom_removal(),
            after_cr: false,
            has_bad_bytes: false,
        }
    }

    pub(crate) fn head(&self) -> &[u8] {
        &self.head
    }

    pub(crate) fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// Whether some bytes were not valid in the encoding and became U+FFFD.
    pub(crate) fn has_bad_bytes(&self) -> bool {
        self.has_bad_bytes
    }

    pub(crate) fn restart(&mut self, verdict: Verdict) {
        (self.at, self.after_cr, self.has_bad_bytes) = (0, false, false);
        self.settle(verdict);
    }

    /// Reads on in another encoding, which must agree with the last on all that was read.
    pub(crate) fn settle(&mut self, verdict: Verdict) {
        self.verdict = verdict;
        self.decoder = verdict.encoding().new_decoder_with_bom_removal();
    }

    /// The whole page, if it has at most `window` bytes and they need no change.
    pub(crate) fn as_is(&self, window: usize) -> Option<&'a str> {
        let Cow::Borrowed(bytes) = self.head else { return None };
        let encoding = self.verdict.encoding();
        if bytes.len() > window
            || (encoding != UTF_8 && !(encoding.is_ascii_compatible() && bytes.is_ascii()))
            || memchr::memchr(b'\r', bytes).is_some()
        {
            return None;
        }
        match UTF_8.decode_without_bom_handling_and_without_replacement(bytes)? {
            Cow::Borrowed(text) => Some(text.strip_prefix('\u{FEFF}').unwrap_or(text)),
            Cow::Owned(_) => None,
        }
    }

    /// Appends the next `size` bytes to `text`, or fewer if they would more than double. Returns whether the page ended.
    pub(crate) fn fill(&mut self, text: &mut String, size: usize) -> bool {
        let (mut left, full) = (size, text.len() + 2 * size);
        let (mut decoded, mut bytes, mut single_byte) = (String::new(), Vec::new(), None);
        while left > 0 && text.len() < full {
            if self.at == self.head.len() {
                self.read_piece();
            }
            let piece = &self.head[self.at..self.head.len().min(self.at + left.min(PIECE))];
            if self.verdict == Verdict::Open && !piece.is_ascii() {
                // The first such piece may end right after its first odd byte.
                self.read_ahead();
                self.settle(Verdict::Tentative(detect(&self.head[self.at..], None)));
                continue;
            }
            let is_last = self.at + piece.len() == self.head.len() && self.rest.is_none();
            let encoding = self.verdict.encoding();
            let (decoded, has_bad_bytes) = if encoding.is_single_byte() && !piece.is_ascii() {
                single_byte.get_or_insert_with(|| SingleByte::new(encoding)).decode(piece, &mut bytes)
            } else {
                decoded.clear();
                decoded.reserve(3 * piece.len() + 16);
                let (result, _, has_bad_bytes) = self.decoder.decode_to_string(piece, &mut decoded, is_last);
                debug_assert!(result == CoderResult::InputEmpty);
                (decoded.as_str().into(), has_bad_bytes)
            };
            self.has_bad_bytes |= has_bad_bytes;
            self.at += piece.len();
            left -= piece.len();
            append_with_lf(text, &decoded, &mut self.after_cr);
            if is_last {
                return true;
            }
        }
        false
    }

    /// Frees the bytes that were decoded; the page can no longer start over.
    pub(crate) fn release(&mut self) {
        if matches!(self.head, Cow::Owned(_)) && self.at > self.head.len() / 2 {
            self.head = self.head[std::mem::take(&mut self.at)..].to_vec().into();
        }
    }

    fn read_piece(&mut self) {
        if self.rest.is_some() {
            self.head.to_mut().clear();
            self.at = 0;
            self.read_ahead();
        }
    }

    fn read_ahead(&mut self) {
        if let Some(rest) = &mut self.rest
            && rest.take(PIECE as u64).read_to_end(self.head.to_mut()).is_ok_and(|length| length == PIECE)
        {
            return;
        }
        self.rest = None;
    }
}

/// "Normalize newlines", for HTML and XML alike.
fn append_with_lf(text: &mut String, piece: &str, after_cr: &mut bool) {
    let mut start = usize::from(*after_cr && piece.starts_with('\n'));
    for cr in memchr::memchr_iter(b'\r', piece.as_bytes()) {
        text.push_str(&piece[start..cr]);
        start = cr + 1;
        if piece.as_bytes().get(start) != Some(&b'\n') {
            text.push('\n');
        }
    }
    text.push_str(&piece[start..]);
    *after_cr = piece.ends_with('\r') || (*after_cr && piece.is_empty());
}
