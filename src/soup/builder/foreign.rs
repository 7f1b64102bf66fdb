//! SVG and MathML inside HTML (HTML §13.2.6.5).

use super::stack::{Entry, Traits, name_of};
use super::{Builder, Reprocess};
use crate::soup::tokenizer::{TagToken, Token, replacement_characters};
use crate::tree::{Attr, Namespace, Slot, Span, Tag};

#[rustfmt::skip]
const SVG_ELEMENTS: &[&str] = &[
    "altGlyph", "altGlyphDef", "altGlyphItem", "animateColor", "animateMotion", "animateTransform", "clipPath",
    "feBlend", "feColorMatrix", "feComponentTransfer", "feComposite", "feConvolveMatrix", "feDiffuseLighting",
    "feDisplacementMap", "feDistantLight", "feDropShadow", "feFlood", "feFuncA", "feFuncB", "feFuncG", "feFuncR",
    "feGaussianBlur", "feImage", "feMerge", "feMergeNode", "feMorphology", "feOffset", "fePointLight",
    "feSpecularLighting", "feSpotLight", "feTile", "feTurbulence", "foreignObject", "glyphRef", "linearGradient",
    "radialGradient", "textPath",
];

#[rustfmt::skip]
const SVG_ATTRIBUTES: &[&str] = &[
    "attributeName", "attributeType", "baseFrequency", "baseProfile", "calcMode", "clipPathUnits",
    "diffuseConstant", "edgeMode", "filterUnits", "glyphRef", "gradientTransform", "gradientUnits", "kernelMatrix",
    "kernelUnitLength", "keyPoints", "keySplines", "keyTimes", "lengthAdjust", "limitingConeAngle", "markerHeight",
    "markerUnits", "markerWidth", "maskContentUnits", "maskUnits", "numOctaves", "pathLength",
    "patternContentUnits", "patternTransform", "patternUnits", "pointsAtX", "pointsAtY", "pointsAtZ",
    "preserveAlpha", "preserveAspectRatio", "primitiveUnits", "refX", "refY", "repeatCount", "repeatDur",
    "requiredExtensions", "requiredFeatures", "specularConstant", "specularExponent", "spreadMethod", "startOffset",
    "stdDeviation", "stitchTiles", "surfaceScale", "systemLanguage", "tableValues", "targetX", "targetY",
    "textLength", "viewBox", "viewTarget", "xChannelSelector", "yChannelSelector", "zoomAndPan",
];

impl Builder<'_> {
    #[inline]
    pub(super) fn is_foreign_content(&self, token: Token) -> bool {
        let current = self.parser.stack.current();
        if current.namespace == Namespace::Html {
            return false;
        }
        match token {
            Token::Start(tag) if current.is(Traits::MATHML_TEXT_INTEGRATION) => {
                matches!(tag.tag, Tag::Mglyph | Tag::Malignmark)
            }
            Token::Start(tag)
                if tag.tag == Tag::Svg
                    && (current.namespace, current.name) == (Namespace::MathMl, Tag::AnnotationXml as u64) =>
            {
                false
            }
            Token::Start(_) | Token::Text(_) | Token::Nul(_) => {
                !current.is(Traits::HTML_INTEGRATION | Traits::MATHML_TEXT_INTEGRATION)
            }
            Token::Eof => false,
            _ => true,
        }
    }

    /// A token that comes back is for the current insertion mode.
    pub(super) fn in_foreign_content(&mut self, token: Token) -> Reprocess {
        match token {
            Token::Nul(count) => {
                let text = replacement_characters(&mut self.tree, count);
                self.insert_text(text);
            }
            Token::Text(text) => {
                self.insert_text(text);
                self.parser.forbids_frameset = self.parser.forbids_frameset || !self.is_space(text);
            }
            Token::Comment(text) => self.insert_comment(text),
            Token::Start(tag) if self.breaks_out(tag) => return self.leave_foreign_content(token),
            Token::End(tag) if matches!(tag.tag, Tag::Br | Tag::P) => return self.leave_foreign_content(token),
            Token::Start(tag) => self.open_foreign(tag, self.parser.stack.current().namespace),
            Token::End(tag) => {
                let (name, stack) = (name_of(tag, &self.tree), &mut self.parser.stack);
                let index = stack.iter().rposition(|entry| entry.name == name || entry.namespace == Namespace::Html)?;
                if stack[index].namespace == Namespace::Html {
                    return Some(token);
                }
                stack.truncate(index);
            }
            Token::Doctype(..) | Token::Eof => {}
        }
        None
    }

    #[rustfmt::skip]
    fn breaks_out(&self, token: TagToken) -> bool {
        use Tag::*;
        match token.tag {
            Font => [Attr::Color, Attr::Face, Attr::Size].iter().any(|&name| self.tree.attribute(token.attributes, name).is_some()),
            tag => matches!(tag,
                B | Big | Blockquote | Body | Br | Center | Code | Dd | Div | Dl | Dt | Em | Embed | H1 | H2 | H3 | H4 | H5
                | H6 | Head | Hr | I | Img | Li | Listing | Menu | Meta | Nobr | Ol | P | Pre | Ruby | S | Small | Span
                | Strong | Strike | Sub | Sup | Table | Tt | U | Ul | Var),
        }
    }

    fn leave_foreign_content(&mut self, token: Token) -> Reprocess {
        let takes_html = |entry: Entry| {
            entry.namespace == Namespace::Html || entry.is(Traits::HTML_INTEGRATION | Traits::MATHML_TEXT_INTEGRATION)
        };
        while !takes_html(self.parser.stack.current()) {
            self.parser.stack.pop();
        }
        Some(token)
    }

    pub(super) fn open_foreign_root(&mut self, token: TagToken, namespace: Namespace) {
        self.reconstruct_formatting();
        self.open_foreign(token, namespace);
    }

    fn open_foreign(&mut self, token: TagToken, namespace: Namespace) {
        let attribute_names = if namespace == Namespace::Svg { SVG_ATTRIBUTES } else { &["definitionURL"] };
        for index in token.attributes.indexes() {
            let slot = self.tree.arena.attributes[index];
            if slot.known == Attr::Other {
                let name = self.restore_case(slot.name(), attribute_names);
                self.tree.arena.attributes[index].rename(name);
            }
        }
        let name = match (namespace, token.tag) {
            (Namespace::Svg, Tag::Foreignobject) => self.tree.store("foreignObject"),
            (Namespace::Svg, Tag::Other) => self.restore_case(token.name, SVG_ELEMENTS),
            _ => token.name,
        };
        let place = self.place();
        let node = self.tree.insert(place, Slot::element(token.tag, namespace, name, token.attributes));
        if !token.self_closing {
            let traits = self.foreign_traits(token, namespace);
            self.parser.stack.push(Entry {
                html: Tag::Other,
                namespace,
                traits,
                ..Entry::html(node, token, &self.tree)
            });
        }
    }

    fn foreign_traits(&self, token: TagToken, namespace: Namespace) -> Traits {
        let holds_html = || {
            let encoding = self.tree.attribute(token.attributes, Attr::Encoding).unwrap_or_default();
            encoding.eq_ignore_ascii_case("text/html") || encoding.eq_ignore_ascii_case("application/xhtml+xml")
        };
        match (namespace, token.tag) {
            (Namespace::Svg, Tag::Foreignobject | Tag::Desc | Tag::Title) => {
                Traits::FOREIGN_BOUNDARY | Traits::HTML_INTEGRATION
            }
            (Namespace::MathMl, Tag::Mi | Tag::Mo | Tag::Mn | Tag::Ms | Tag::Mtext) => {
                Traits::FOREIGN_BOUNDARY | Traits::MATHML_TEXT_INTEGRATION
            }
            (Namespace::MathMl, Tag::AnnotationXml) if holds_html() => {
                Traits::FOREIGN_BOUNDARY | Traits::HTML_INTEGRATION
            }
            (Namespace::MathMl, Tag::AnnotationXml) => Traits::FOREIGN_BOUNDARY,
            _ => Traits::default(),
        }
    }

    /// `name` as it is spelled in `spellings`, if it is there.
    fn restore_case(&mut self, name: Span, spellings: &[&str]) -> Span {
        let lower = self.tree.str(name);
        let spelling = spellings.iter().find(|spelling| spelling.eq_ignore_ascii_case(lower));
        spelling.map_or(name, |spelling| self.tree.store(spelling))
    }
}
