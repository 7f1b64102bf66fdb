//! Element and attribute names as small integers.
//!
//! A name of up to sixteen bytes is its own key: one multiplication finds its slot and one
//! comparison confirms it.

use super::Piece;
use crate::scan::{Block, WIDTH};

const SLOTS: usize = 4096;

const fn key_of(name: &str) -> u128 {
    let mut key = [0; WIDTH];
    key.split_at_mut(name.len()).0.copy_from_slice(name.as_bytes());
    u128::from_le_bytes(key)
}

const fn slot_of(key: u128, multiplier: u64) -> usize {
    ((key as u64 ^ (key >> 64) as u64).wrapping_mul(multiplier) >> (64 - SLOTS.ilog2())) as usize
}

/// A perfect hash table from keys to names, of which the first means "none".
struct Table<T> {
    multiplier: u64,
    slots: [T; SLOTS],
    keys: [u128; 256],
}

impl<T: Copy> Table<T> {
    /// Tries multipliers until no two names share a slot.
    const fn new(all: &[T], names: &[&str]) -> Self {
        const STEP: u64 = 0x9E37_79B9_7F4A_7C15;
        let mut table = Self { multiplier: STEP, slots: [all[0]; SLOTS], keys: [0; 256] };
        let (mut is_taken, mut index) = ([false; SLOTS], 1);
        while index < names.len() {
            table.keys[index] = key_of(names[index]);
            let slot = slot_of(table.keys[index], table.multiplier);
            if is_taken[slot] {
                table.multiplier = table.multiplier.wrapping_mul(STEP);
                (table.slots, is_taken, index) = ([all[0]; SLOTS], [false; SLOTS], 1);
            } else {
                (table.slots[slot], is_taken[slot]) = (all[index], true);
                index += 1;
            }
        }
        table
    }
}

/// The first `len` bytes at `start`, as a key.
#[inline(always)]
fn key_at(bytes: &[u8], start: usize, len: usize) -> u128 {
    u128::from_le_bytes(Block::load(bytes, start).first(len).to_array())
}

macro_rules! names {
    ($(#[$doc:meta])* $type:ident: $($variant:ident $name:literal,)*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $type {
            /// Any other name.
            Other,
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl $type {
            pub(crate) const ALL: &[Self] = &[Self::Other, $(Self::$variant,)*];
            const NAMES: &[&str] = &["", $($name,)*];

            #[inline(always)]
            fn table() -> &'static Table<Self> {
                static TABLE: Table<$type> = Table::new($type::ALL, $type::NAMES);
                &TABLE
            }

            /// Looks up a name, which must be in lower case to match.
            pub fn from_name(name: &str) -> Self {
                Some(Self::at(name.as_bytes(), 0, name.len())).filter(|found| found.name().len() == name.len()).unwrap_or(Self::Other)
            }

            /// Looks up the `len` bytes at `start`, which hold no NUL.
            #[inline(always)]
            pub(crate) fn at(bytes: &[u8], start: usize, len: usize) -> Self {
                let (guess, is_right) = Self::guess(bytes, start, len);
                if is_right { guess } else { Self::Other }
            }

            /// The only name that the `len` bytes at `start` can be, and whether they are.
            #[inline(always)]
            pub(crate) fn guess(bytes: &[u8], start: usize, len: usize) -> (Self, bool) {
                let (table, key) = (Self::table(), key_at(bytes, start, len));
                let guess = table.slots[slot_of(key, table.multiplier)];
                (guess, (table.keys[guess as usize] == key) & (len <= WIDTH))
            }

            /// The name; empty for `Other`.
            #[inline]
            pub const fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }
        }
    };
}

names! {
    /// The elements of the HTML standard, obsolete ones too, then the other names that the parser tells apart.
    Tag:
    A "a", Abbr "abbr", Acronym "acronym", Address "address", Applet "applet", Area "area", Article "article",
    Aside "aside", Audio "audio", B "b", Base "base", Basefont "basefont", Bdi "bdi", Bdo "bdo", Bgsound "bgsound",
    Big "big", Blink "blink", Blockquote "blockquote", Body "body", Br "br", Button "button", Canvas "canvas",
    Caption "caption", Center "center", Cite "cite", Code "code", Col "col", Colgroup "colgroup", Data "data",
    Datalist "datalist", Dd "dd", Del "del", Details "details", Dfn "dfn", Dialog "dialog", Dir "dir", Div "div",
    Dl "dl", Dt "dt", Em "em", Embed "embed", Fieldset "fieldset", Figcaption "figcaption", Figure "figure",
    Font "font", Footer "footer", Form "form", Frame "frame", Frameset "frameset", H1 "h1", H2 "h2", H3 "h3",
    H4 "h4", H5 "h5", H6 "h6", Head "head", Header "header", Hgroup "hgroup", Hr "hr", Html "html", I "i",
    Iframe "iframe", Img "img", Input "input", Ins "ins", Isindex "isindex", Kbd "kbd", Keygen "keygen",
    Label "label", Legend "legend", Li "li", Link "link", Listing "listing", Main "main", Map "map", Mark "mark",
    Marquee "marquee", Menu "menu", Menuitem "menuitem", Meta "meta", Meter "meter", Multicol "multicol", Nav "nav",
    Nextid "nextid", Nobr "nobr", Noembed "noembed", Noframes "noframes", Noscript "noscript", Object "object",
    Ol "ol", Optgroup "optgroup", Option "option", Output "output", P "p", Param "param", Picture "picture",
    Plaintext "plaintext", Pre "pre", Progress "progress", Q "q", Rb "rb", Rp "rp", Rt "rt", Rtc "rtc", Ruby "ruby",
    S "s", Samp "samp", Script "script", Search "search", Section "section", Select "select",
    Selectedcontent "selectedcontent", Slot "slot", Small "small", Source "source", Spacer "spacer", Span "span",
    Strike "strike", Strong "strong", Style "style", Sub "sub", Summary "summary", Sup "sup", Table "table",
    Tbody "tbody", Td "td", Template "template", Textarea "textarea", Tfoot "tfoot", Th "th", Thead "thead",
    Time "time", Title "title", Tr "tr", Track "track", Tt "tt", U "u", Ul "ul", Var "var", Video "video",
    Wbr "wbr", Xmp "xmp",

    AnnotationXml "annotation-xml", Desc "desc", Foreignobject "foreignobject", G "g", Image "image",
    Malignmark "malignmark", Math "math", Mglyph "mglyph", Mi "mi", Mn "mn", Mo "mo", Ms "ms", Mtext "mtext",
    Path "path", Svg "svg", Use "use",
}

names! {
    /// The attributes that extractors look for, and the most common others.
    Attr:
    About "about", Action "action", Alt "alt", AriaHidden "aria-hidden", AriaLabel "aria-label", Charset "charset",
    Cite "cite", Class "class", Color "color", Content "content", D "d", Data "data", Datatype "datatype",
    Datetime "datetime", Disabled "disabled", Encoding "encoding", Face "face", Fill "fill", Headers "headers",
    Height "height", Href "href", Hreflang "hreflang", HttpEquiv "http-equiv", Id "id", Inlist "inlist",
    Itemid "itemid", Itemprop "itemprop", ItempropReverse "itemprop-reverse", Itemref "itemref",
    Itemscope "itemscope", Itemtype "itemtype", Label "label", Lang "lang", Loading "loading", Media "media",
    Multiple "multiple", Name "name", Poster "poster", Prefix "prefix", Profile "profile", Property "property",
    Rel "rel", Resource "resource", Rev "rev", Role "role", Selected "selected", Size "size", Src "src",
    Srcset "srcset", Style "style", Tabindex "tabindex", Target "target", Title "title", Type "type",
    Typeof "typeof", Value "value", Version "version", Vocab "vocab", Width "width", XmlBase "xml:base",
    XmlLang "xml:lang", Xmlns "xmlns",
}

impl Tag {
    /// Whether the bytes at `start` begin with this name.
    #[inline(always)]
    pub(crate) fn is_at(self, bytes: &[u8], start: usize) -> bool {
        Self::table().keys[self as usize] == key_at(bytes, start, self.name().len())
    }

    #[inline]
    pub(super) fn piece(self) -> Piece<'static> {
        static PADDED: [[u8; WIDTH]; 256] = {
            let mut padded = [[0; WIDTH]; 256];
            let mut index = 0;
            while index < Tag::NAMES.len() {
                padded[index] = key_of(Tag::NAMES[index]).to_le_bytes();
                index += 1;
            }
            padded
        };
        Piece { buffer: &PADDED[self as usize], len: self.name().len() }
    }

    /// Whether the HTML standard knows an element of this name.
    pub fn is_standard(self) -> bool {
        self != Self::Other && self <= Self::Xmp
    }

    /// Whether the element is written without content or end tag.
    pub const fn is_void(self) -> bool {
        use Tag::*;
        matches!(
            self,
            Area | Base
                | Basefont
                | Bgsound
                | Br
                | Col
                | Embed
                | Frame
                | Hr
                | Img
                | Input
                | Keygen
                | Link
                | Meta
                | Param
                | Source
                | Track
                | Wbr
        )
    }
}

/// A set of attribute names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AttrSet(u64);

const _: () = assert!(Attr::ALL.len() <= u64::BITS as usize);

impl AttrSet {
    /// The set of these names.
    pub const fn of(mut names: &[Attr]) -> Self {
        let mut bits = 0;
        while let [name, rest @ ..] = names {
            bits |= 1 << *name as u8;
            names = rest;
        }
        Self(bits)
    }

    /// Whether `name` is in the set.
    #[inline]
    pub fn contains(self, name: Attr) -> bool {
        self.0 & (1 << name as u8) != 0
    }

    /// Whether the sets share a name.
    #[inline]
    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    #[inline]
    pub(crate) fn insert(&mut self, name: Attr) {
        self.0 |= 1 << name as u8;
    }
}
