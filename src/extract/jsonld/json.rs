//! Strict JSON, parsed onto a flat tape that borrows from the text.
//!
//! JSON-LD needs several looks at each object, numbers as written and members that share a key.
//! A tape gives these without an allocation per value, and without recursion.

use crate::extract::limits;
use crate::scan;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Null,
    Boolean,
    Number,
    String,
    /// A string whose text is in the tape's own buffer. [`Value::kind`] calls it a string.
    Unescaped,
    Array,
    Object,
}

const KINDS: [Kind; 8] =
    [Kind::Null, Kind::Boolean, Kind::Number, Kind::String, Kind::Unescaped, Kind::Array, Kind::Object, Kind::Null];

/// A scalar's span of text; or where a container starts in the text, and the index of the slot after it.
#[derive(Clone, Copy)]
struct Slot {
    start_and_kind: u32,
    end: u32,
}

impl Slot {
    #[inline]
    fn new(kind: Kind, start: usize, end: usize) -> Self {
        Self { start_and_kind: (start as u32) << 3 | kind as u32, end: end as u32 }
    }

    #[inline]
    fn kind(self) -> Kind {
        KINDS[self.start_and_kind as usize & 7]
    }
}

/// Why a text was not parsed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Refusal {
    /// It stops being JSON at this offset.
    Syntax(usize),
    /// It has more than [`limits::JSON_VALUES`] values; they run out at this offset.
    TooLarge(usize),
}

/// The buffers of a parse, for use again.
#[derive(Default)]
pub(crate) struct Tape {
    slots: Vec<Slot>,
    unescaped: String,
    open: Vec<u32>,
}

impl Tape {
    /// Parses `text`, which is at most a few times [`limits::SCRIPT`] long.
    pub(super) fn parse(&mut self, text: &str) -> Result<(), Refusal> {
        self.slots.clear();
        self.unescaped.clear();
        self.open.clear();
        let bytes = text.as_bytes();
        let mut at = 0;
        loop {
            at = skip_space(bytes, at);
            if self.slots.len() >= limits::JSON_VALUES {
                return Err(Refusal::TooLarge(at));
            }
            match bytes.get(at) {
                Some(b'"') => at = self.string(text, at)?,
                Some(&opening @ (b'[' | b'{')) => {
                    self.open.push(self.slots.len() as u32);
                    self.slots.push(Slot::new(if opening == b'[' { Kind::Array } else { Kind::Object }, at, 0));
                    at = skip_space(bytes, at + 1);
                    // In ASCII, each closing bracket is two after its opening one.
                    if bytes.get(at) != Some(&(opening + 2)) {
                        at = if opening == b'{' { self.key(text, at)? } else { at };
                        continue;
                    }
                }
                _ => {
                    let (kind, length) = word(&bytes[at..]).ok_or(Refusal::Syntax(at))?;
                    self.slots.push(Slot::new(kind, at, at + length));
                    at += length;
                }
            }
            match self.after_value(text, at)? {
                Some(next) => at = next,
                None => return Ok(()),
            }
        }
    }

    /// Closes containers, and says where the next value is, if there is one.
    #[inline]
    fn after_value(&mut self, text: &str, mut at: usize) -> Result<Option<usize>, Refusal> {
        loop {
            at = skip_space(text.as_bytes(), at);
            let Some(&container) = self.open.last() else {
                return if at == text.len() { Ok(None) } else { Err(Refusal::Syntax(at)) };
            };
            match (text.as_bytes().get(at), self.slots[container as usize].kind()) {
                (Some(b','), Kind::Array) => return Ok(Some(at + 1)),
                (Some(b','), _) => return self.key(text, skip_space(text.as_bytes(), at + 1)).map(Some),
                (Some(b']'), Kind::Array) | (Some(b'}'), Kind::Object) => {
                    self.slots[container as usize].end = self.slots.len() as u32;
                    self.open.pop();
                    at += 1;
                }
                _ => return Err(Refusal::Syntax(at)),
            }
        }
    }

    #[inline]
    fn key(&mut self, text: &str, at: usize) -> Result<usize, Refusal> {
        if text.as_bytes().get(at) != Some(&b'"') {
            return Err(Refusal::Syntax(at));
        }
        let at = skip_space(text.as_bytes(), self.string(text, at)?);
        if text.as_bytes().get(at) == Some(&b':') { Ok(at + 1) } else { Err(Refusal::Syntax(at)) }
    }

    #[inline]
    fn string(&mut self, text: &str, quote: usize) -> Result<usize, Refusal> {
        let bytes = text.as_bytes();
        let plain_end = |at| scan::find(bytes, at, |block| block.is(b'"') | block.is(b'\\') | block.at_most(0x1F));
        let (mut from, mut at) = (quote + 1, plain_end(quote + 1));
        if bytes.get(at) == Some(&b'"') {
            self.slots.push(Slot::new(Kind::String, from, at));
            return Ok(at + 1);
        }
        let start = self.unescaped.len();
        loop {
            self.unescaped.push_str(&text[from..at]);
            if bytes.get(at) == Some(&b'"') {
                self.slots.push(Slot::new(Kind::Unescaped, start, self.unescaped.len()));
                return Ok(at + 1);
            }
            let (character, length) = escape(&bytes[at..]).ok_or(Refusal::Syntax(at))?;
            self.unescaped.push(character);
            from = at + length;
            at = plain_end(from);
        }
    }

    /// The value of the `text` that was last parsed with success.
    pub(super) fn root<'a>(&'a self, text: &'a str) -> Document<'a> {
        Document { slots: &self.slots, text, unescaped: &self.unescaped }
    }
}

#[inline]
fn skip_space(bytes: &[u8], at: usize) -> usize {
    match bytes.get(at) {
        Some(b'!'..) => at,
        _ => scan::find(bytes, at, |block| !(block.is(b' ') | block.is(b'\n') | block.is(b'\t') | block.is(b'\r'))),
    }
}

/// The character and length of the valid escape that `bytes` open with.
#[inline]
pub(super) fn escape(bytes: &[u8]) -> Option<(char, usize)> {
    let unit = |at: usize| match bytes.get(at..at + 6)? {
        [b'\\', b'u', digits @ ..] => {
            digits.iter().try_fold(0, |unit, &d| Some(unit << 4 | char::from(d).to_digit(16)?))
        }
        _ => None,
    };
    let character = match bytes {
        [b'\\', plain @ (b'/' | b'"' | b'\\'), ..] => char::from(*plain),
        [b'\\', b'n', ..] => '\n',
        [b'\\', b'r', ..] => '\r',
        [b'\\', b't', ..] => '\t',
        [b'\\', b'b', ..] => '\u{8}',
        [b'\\', b'f', ..] => '\u{C}',
        _ => {
            let first = unit(0)?;
            let pair = || Some((char::decode_utf16([first as u16, unit(6)? as u16]).next()?.ok()?, 12));
            return char::from_u32(first).map(|character| (character, 6)).or_else(pair);
        }
    };
    Some((character, 2))
}

/// The kind and length of the number, `true`, `false` or `null` that `bytes` open with.
pub(super) fn word(bytes: &[u8]) -> Option<(Kind, usize)> {
    match bytes {
        [b'n', b'u', b'l', b'l', ..] => return Some((Kind::Null, 4)),
        [b't', b'r', b'u', b'e', ..] => return Some((Kind::Boolean, 4)),
        [b'f', b'a', b'l', b's', b'e', ..] => return Some((Kind::Boolean, 5)),
        _ => {}
    }
    let digits = |at: usize| match bytes[at..].iter().take_while(|byte| byte.is_ascii_digit()).count() {
        0 => None,
        count => Some(at + count),
    };
    let mut at = usize::from(bytes.first() == Some(&b'-'));
    at = if bytes.get(at) == Some(&b'0') { at + 1 } else { digits(at)? };
    if bytes.get(at) == Some(&b'.') {
        at = digits(at + 1)?;
    }
    if matches!(bytes.get(at), Some(b'e' | b'E')) {
        at = digits(at + 1 + usize::from(matches!(bytes.get(at + 1), Some(b'+' | b'-'))))?;
    }
    Some((Kind::Number, at))
}

/// A parsed text.
pub(super) struct Document<'a> {
    slots: &'a [Slot],
    text: &'a str,
    unescaped: &'a str,
}

impl Document<'_> {
    pub(super) fn value(&self) -> Value<'_> {
        Value { document: self, index: 0 }
    }
}

/// One value of a document.
#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    document: &'a Document<'a>,
    index: usize,
}

impl<'a> Value<'a> {
    #[inline]
    fn slot(self) -> Slot {
        self.document.slots[self.index]
    }

    #[inline]
    pub(super) fn kind(self) -> Kind {
        match self.slot().kind() {
            Kind::Unescaped => Kind::String,
            kind => kind,
        }
    }

    /// Where an array or object starts in the text.
    pub(super) fn offset(self) -> usize {
        (self.slot().start_and_kind >> 3) as usize
    }

    /// A string's content or another scalar's spelling.
    #[inline(always)]
    pub(super) fn text(self) -> &'a str {
        let slot = self.slot();
        let span = (slot.start_and_kind >> 3) as usize..slot.end as usize;
        match slot.kind() {
            Kind::Unescaped => &self.document.unescaped[span],
            Kind::Array | Kind::Object => "",
            _ => &self.document.text[span],
        }
    }

    #[inline]
    pub(super) fn as_str(self) -> Option<&'a str> {
        (self.kind() == Kind::String).then(|| self.text())
    }

    /// The number of values in it, itself and keys included.
    #[inline]
    pub(super) fn size(self) -> usize {
        match self.slot().kind() {
            Kind::Array | Kind::Object => self.slot().end as usize - self.index,
            _ => 1,
        }
    }

    /// An array's items, or else just this value.
    #[inline]
    pub(super) fn items(self) -> impl Iterator<Item = Self> + Clone {
        let (mut index, end) = (self.index + usize::from(self.kind() == Kind::Array), self.index + self.size());
        std::iter::from_fn(move || (index < end).then_some(Self { index, ..self }).inspect(|item| index += item.size()))
    }

    /// An object's members, in their order.
    #[inline]
    pub(super) fn members(self) -> impl Iterator<Item = (&'a str, Self)> + Clone {
        let (mut index, end) = (self.index + 1, self.index + self.size());
        std::iter::from_fn(move || {
            let (key, value) = (index < end).then_some((Self { index, ..self }, Self { index: index + 1, ..self }))?;
            index += 1 + value.size();
            Some((key.text(), value))
        })
    }

    /// A copy that outlives the text; `None` if it nests deeper than `depth`.
    pub(super) fn to_owned(self, depth: usize) -> Option<serde_json::Value> {
        let copy = |value: Self| value.to_owned(depth.checked_sub(1)?);
        Some(match self.kind() {
            Kind::Array => self.items().map(copy).collect::<Option<Vec<_>>>()?.into(),
            Kind::Object => serde_json::Value::Object(
                self.members().map(|(key, value)| Some((key.to_owned(), copy(value)?))).collect::<Option<_>>()?,
            ),
            Kind::String => self.text().into(),
            _ => self.text().parse().unwrap_or_default(),
        })
    }
}
