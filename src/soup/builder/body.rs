//! The "in body" insertion mode.

use super::stack::{Traits, name_of};
use super::{Builder, Mode, Reprocess};
use crate::soup::tokenizer::{State, TagToken, Token};
use crate::tree::{Attr, AttributeList, AttributeRange, Namespace, Span, Tag, limits};

/// The block elements whose start tag closes a paragraph and whose end tag needs no more than a scope.
macro_rules! block {
    () => {
        Tag::Address
            | Tag::Article
            | Tag::Aside
            | Tag::Blockquote
            | Tag::Center
            | Tag::Details
            | Tag::Dialog
            | Tag::Dir
            | Tag::Div
            | Tag::Dl
            | Tag::Fieldset
            | Tag::Figcaption
            | Tag::Figure
            | Tag::Footer
            | Tag::Header
            | Tag::Hgroup
            | Tag::Main
            | Tag::Menu
            | Tag::Nav
            | Tag::Ol
            | Tag::Search
            | Tag::Section
            | Tag::Summary
            | Tag::Ul
    };
}

impl Builder<'_> {
    pub(super) fn in_body(&mut self, token: Token) -> Reprocess {
        match token {
            Token::Text(text) => self.text_in_body(text),
            Token::Comment(text) => self.insert_comment(text),
            Token::Start(tag) => self.start_tag_in_body(tag),
            Token::End(tag) => return self.end_tag_in_body(tag),
            Token::Eof if !self.parser.template_modes.is_empty() => return self.in_template(token),
            Token::Nul(_) | Token::Doctype(..) | Token::Eof => {}
        }
        None
    }

    #[inline(always)]
    pub(super) fn text_in_body(&mut self, text: Span) {
        self.reconstruct_formatting();
        self.insert_text(text);
        if !self.parser.forbids_frameset {
            self.parser.forbids_frameset = !self.is_space(text);
        }
    }

    #[inline(always)]
    pub(super) fn start_tag_in_body(&mut self, token: TagToken) {
        use Tag::*;
        match token.tag {
            block!() | P => self.close_paragraph(),
            Span | Other => self.reconstruct_formatting(),
            _ => return self.other_start_tag_in_body(token.tag, token.attributes, token.self_closing),
        }
        self.open(token);
    }

    /// Takes the token in parts, which travel in registers. Its name is a known one.
    #[inline(never)]
    fn other_start_tag_in_body(&mut self, tag: Tag, attributes: AttributeRange, self_closing: bool) {
        use Tag::*;
        let token = TagToken { attributes, self_closing, ..TagToken::implied(tag) };
        match tag {
            A => {
                self.close_active_link();
                self.reconstruct_formatting();
                self.open_formatting(token);
            }
            B | Big | Code | Em | Font | I | S | Small | Strike | Strong | Tt | U => {
                self.reconstruct_formatting();
                self.open_formatting(token);
            }
            Nobr => {
                self.reconstruct_formatting();
                if self.parser.stack.in_scope(Nobr, Traits::SCOPE).is_some() {
                    self.adoption_agency(Nobr);
                    self.reconstruct_formatting();
                }
                self.open_formatting(token);
            }
            Li => self.open_list_item(token, [Li, Li]),
            Dd | Dt => self.open_list_item(token, [Dd, Dt]),
            H1 | H2 | H3 | H4 | H5 | H6 => {
                self.close_paragraph();
                if self.parser.stack.current().is(Traits::HEADING) {
                    self.parser.stack.pop();
                }
                self.open(token);
            }
            Area | Br | Embed | Img | Keygen | Wbr => self.insert_visible_void(token),
            Image => self.insert_visible_void(TagToken { tag: Img, ..token }),
            Param | Source | Track => _ = self.insert_void(token),
            Base | Basefont | Bgsound | Link | Meta | Noframes | Script | Style | Template | Title => {
                _ = self.in_head(Token::Start(token))
            }
            Svg => self.open_foreign_root(token, Namespace::Svg),
            Math => self.open_foreign_root(token, Namespace::MathMl),
            Caption | Col | Colgroup | Frame | Head | Tbody | Td | Tfoot | Th | Thead | Tr => {}
            Html | Body | Frameset | Pre | Listing | Form | Plaintext | Button | Applet | Marquee | Object | Table
            | Input | Hr | Textarea | Xmp | Iframe | Noembed | Select | Option | Optgroup | Rb | Rtc | Rp | Rt => {
                self.rare_start_tag_in_body(token)
            }
            _ => self.open_inline(token),
        }
    }

    #[inline(never)]
    fn rare_start_tag_in_body(&mut self, token: TagToken) {
        use Tag::*;
        let in_template = self.parser.stack.holds(Template);
        let has_body = self.parser.stack.get(1).is_some_and(|second| second.html == Body);
        match token.tag {
            Html if !in_template => self.add_missing_attributes(0, token),
            Body if has_body && !in_template => {
                self.parser.forbids_frameset = true;
                self.add_missing_attributes(1, token);
            }
            Frameset if has_body && !self.parser.forbids_frameset => self.replace_body(token),
            Form if self.parser.form.is_none() || in_template => {
                self.open_block(token);
                self.point_at_form();
            }
            Pre | Listing => {
                self.open_block(token);
                self.parser.skips_newline = true;
            }
            Plaintext => {
                self.open_block(token);
                self.parser.tokenizer.state = State::Plaintext;
            }
            Button => {
                self.parser.stack.close(Button, Traits::SCOPE);
                self.open_inline(token);
            }
            Applet | Marquee | Object => {
                self.open_inline(token);
                self.parser.formatting.push_marker();
            }
            Table => {
                if !self.parser.is_quirky {
                    self.close_paragraph();
                }
                self.open(token);
                self.parser.mode = Mode::InTable;
            }
            Input => {
                self.parser.stack.close(Select, Traits::SCOPE);
                self.reconstruct_formatting();
                self.insert_void(token);
                self.parser.forbids_frameset |= !self.is_hidden_input(token);
            }
            Hr => {
                self.close_paragraph();
                self.close_implied_inside(Select, None);
                self.insert_void(token);
            }
            Textarea => {
                self.open_raw_text(token, State::Rcdata);
                self.parser.skips_newline = true;
            }
            Xmp => {
                self.close_paragraph();
                self.reconstruct_formatting();
                self.open_raw_text(token, State::Rawtext);
            }
            Iframe | Noembed => self.open_raw_text(token, State::Rawtext),
            Select if !self.parser.stack.close(Select, Traits::SCOPE) => self.open_inline(token),
            Option | Optgroup => {
                let in_select = self.close_implied_inside(Select, (token.tag == Option).then_some(Optgroup));
                if !in_select && self.parser.stack.current().html == Option {
                    self.parser.stack.pop();
                }
                self.open_inline(token);
            }
            Rb | Rtc | Rp | Rt => {
                self.close_implied_inside(Ruby, matches!(token.tag, Rp | Rt).then_some(Rtc));
                self.open(token);
            }
            _ => {}
        }
        self.parser.forbids_frameset |= matches!(
            token.tag,
            Pre | Listing | Button | Applet | Marquee | Object | Table | Hr | Textarea | Xmp | Iframe | Select
        );
    }

    /// Handles an end tag that only has to close the current node. Returns whether it was one.
    #[inline(always)]
    pub(super) fn close_current(&mut self, tag: Tag) -> bool {
        let current = self.parser.stack.current();
        let is_simple = current.html == tag
            && tag != Tag::Other
            && !current.is(Traits::INVOLVED_END)
            && (!current.is(Traits::FORMATTING) || self.parser.formatting.pop_if_last(current.serial));
        if is_simple {
            self.parser.stack.pop();
        }
        is_simple
    }

    /// Implied end tags are not generated where the same elements are popped anyway.
    fn end_tag_in_body(&mut self, token: TagToken) -> Reprocess {
        use Tag::*;
        if self.close_current(token.tag) {
            return None;
        }
        let stack = &mut self.parser.stack;
        match token.tag {
            block!() | Button | Listing | Pre | Select | Dd | Dt => _ = stack.close(token.tag, Traits::SCOPE),
            Li => _ = stack.close(Li, Traits::LIST_ITEM_SCOPE),
            P => {
                if !stack.close(P, Traits::BUTTON_SCOPE) {
                    self.insert_void(TagToken::implied(P));
                }
            }
            H1 | H2 | H3 | H4 | H5 | H6 => {
                if let Some(heading) = stack.find(Traits::SCOPE, |entry| entry.is(Traits::HEADING)) {
                    stack.truncate(heading);
                }
            }
            Applet | Marquee | Object => {
                if stack.close(token.tag, Traits::SCOPE) {
                    self.parser.formatting.clear_to_marker();
                }
            }
            Body | Html => {
                stack.in_scope(Body, Traits::SCOPE)?;
                self.parser.mode = if token.tag == Body { Mode::AfterBody } else { Mode::AfterAfterBody };
            }
            Form if stack.holds(Template) => _ = stack.close(Form, Traits::SCOPE),
            Form => {
                let serial = self.parser.form.take()?;
                let form = stack.find(Traits::SCOPE, |entry| entry.serial == serial)?;
                stack.close_implied(None);
                stack.remove(form);
            }
            Template => return self.in_head(Token::End(token)),
            Br => self.insert_visible_void(TagToken::implied(Br)),
            tag if Traits::of(tag).has(Traits::FORMATTING) => self.adoption_agency(tag),
            _ => self.any_other_end_tag(token),
        }
        None
    }

    pub(super) fn any_other_end_tag(&mut self, token: TagToken) {
        let (name, stack) = (name_of(token, &self.tree), &mut self.parser.stack);
        if stack.holds(token.tag)
            && let Some(index) =
                stack.find(Traits::SPECIAL, |entry| entry.name == name && entry.namespace == Namespace::Html)
        {
            stack.truncate(index);
        }
    }

    #[inline(always)]
    fn close_paragraph(&mut self) {
        self.parser.stack.close(Tag::P, Traits::BUTTON_SCOPE);
    }

    /// Generates implied end tags if `container` is in scope, and returns whether it is.
    fn close_implied_inside(&mut self, container: Tag, kept: Option<Tag>) -> bool {
        let is_in_scope = self.parser.stack.in_scope(container, Traits::SCOPE).is_some();
        if is_in_scope {
            self.parser.stack.close_implied(kept);
        }
        is_in_scope
    }

    #[inline(always)]
    fn open_block(&mut self, token: TagToken) {
        self.close_paragraph();
        self.open(token);
    }

    #[inline(always)]
    fn open_inline(&mut self, token: TagToken) {
        self.reconstruct_formatting();
        self.open(token);
    }

    #[inline(always)]
    fn open_list_item(&mut self, token: TagToken, siblings: [Tag; 2]) {
        self.parser.forbids_frameset = true;
        let stack = &mut self.parser.stack;
        if siblings.iter().any(|&tag| stack.holds(tag))
            && let Some(index) = stack
                .iter()
                .rposition(|entry| entry.is(Traits::SPECIAL) && !matches!(entry.html, Tag::Address | Tag::Div | Tag::P))
            && siblings.contains(&stack[index].html)
        {
            stack.truncate(index);
        }
        self.open_block(token);
    }

    #[inline(always)]
    fn insert_visible_void(&mut self, token: TagToken) {
        self.reconstruct_formatting();
        self.insert_void(token);
        self.parser.forbids_frameset = true;
    }

    pub(super) fn is_hidden_input(&self, token: TagToken) -> bool {
        self.tree.attribute(token.attributes, Attr::Type).is_some_and(|kind| kind.eq_ignore_ascii_case("hidden"))
    }

    /// Sets the form element pointer to the current node, outside templates.
    pub(super) fn point_at_form(&mut self) {
        if !self.parser.stack.holds(Tag::Template) {
            self.parser.form = Some(self.parser.stack.current().serial);
        }
    }

    /// A second `<html>` or `<body>` lends its attributes to the first.
    fn add_missing_attributes(&mut self, depth: usize, token: TagToken) {
        let node = self.parser.stack[depth].node;
        let present = self.tree.arena.nodes[node as usize].attributes;
        if token.attributes.indexes().is_empty() {
            return;
        }
        // Each merge copies the list, so the work is charged like a repeated element.
        if !self.may_expand(size_of_val(&self.tree.arena.attributes[present.indexes()])) {
            return self.report.note(
                &limits::ATTRIBUTE_LIMIT,
                &self.tree,
                "attributes of a repeated html or body tag were dropped",
            );
        }
        let mut list = AttributeList::default();
        list.start(&self.tree);
        list.extend(&mut self.tree, present);
        list.extend(&mut self.tree, token.attributes);
        let merged = list.finish(&self.tree, self.report);
        if merged.indexes().len() == present.indexes().len() {
            list.discard(&mut self.tree);
        } else if self.tree.is_carried(node) {
            list.discard(&mut self.tree);
            self.note_out_of_reach("attributes of a repeated html or body tag were dropped");
        } else {
            self.tree.arena.nodes[node as usize].attributes = merged;
        }
    }

    fn replace_body(&mut self, frameset: TagToken) {
        let body = self.parser.stack[1].node;
        if self.tree.is_carried(body) {
            return self.note_out_of_reach("a frameset cannot replace the body");
        }
        self.tree.detach(body);
        self.parser.stack.truncate(1);
        self.open(frameset);
        self.parser.mode = Mode::InFrameset;
    }
}
