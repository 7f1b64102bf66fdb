//! The insertion modes around the body: before it, after it, in the head, templates and framesets.

use super::stack::{Entry, Traits, name_of};
use super::{Builder, Mode, Reprocess, quirks};
use crate::soup::encoding;
use crate::soup::tokenizer::{DoctypeToken, State, TagToken, Token};
use crate::tree::{Attr, Doctype, NodeKind, Place, Slot, Tag};

/// The start tags that every mode hands to "in head".
fn belongs_in_head(tag: Tag) -> bool {
    use Tag::*;
    matches!(tag, Base | Basefont | Bgsound | Link | Meta | Noframes | Script | Style | Template | Title)
}

/// The end tags that are not ignored before the body.
fn implies_body(tag: Tag) -> bool {
    matches!(tag, Tag::Body | Tag::Html | Tag::Br)
}

impl Builder<'_> {
    pub(super) fn initial(&mut self, token: Token) -> Reprocess {
        match self.skip_leading_space(token)? {
            Token::Comment(text) => self.append_comment_to_document(text),
            Token::Doctype(text, is_closed) => {
                let doctype = DoctypeToken::parse(self.tree.str(text), is_closed);
                let (public_id, system_id) = (doctype.public_id.as_deref(), doctype.system_id.as_deref());
                self.tree.insert_doctype(Doctype { name: &doctype.name, public_id, system_id });
                self.parser.is_quirky = quirks::is_quirky(&doctype);
                self.parser.mode = Mode::BeforeHtml;
            }
            token => {
                self.parser.is_quirky = true;
                return self.reprocess_in(Mode::BeforeHtml, token);
            }
        }
        None
    }

    pub(super) fn before_html(&mut self, token: Token) -> Reprocess {
        match self.skip_leading_space(token)? {
            Token::Doctype(..) => {}
            Token::Comment(text) => self.append_comment_to_document(text),
            Token::Start(tag) if tag.tag == Tag::Html => {
                self.open(tag);
                self.parser.mode = Mode::BeforeHead;
            }
            Token::End(tag) if tag.tag != Tag::Head && !implies_body(tag.tag) => {}
            token => {
                self.open_implied(Tag::Html);
                return self.reprocess_in(Mode::BeforeHead, token);
            }
        }
        None
    }

    pub(super) fn before_head(&mut self, token: Token) -> Reprocess {
        match self.skip_leading_space(token)? {
            Token::Doctype(..) => {}
            Token::Comment(text) => self.insert_comment(text),
            Token::Start(tag) if tag.tag == Tag::Html => self.start_tag_in_body(tag),
            Token::Start(tag) if tag.tag == Tag::Head => self.open_head(tag),
            Token::End(tag) if tag.tag != Tag::Head && !implies_body(tag.tag) => {}
            token => {
                self.open_head(TagToken::implied(Tag::Head));
                return Some(token);
            }
        }
        None
    }

    fn open_head(&mut self, tag: TagToken) {
        self.open(tag);
        self.parser.head = Some(self.parser.stack.current().node);
        self.parser.mode = Mode::InHead;
    }

    pub(super) fn in_head(&mut self, token: Token) -> Reprocess {
        match self.insert_leading_space(token)? {
            Token::Doctype(..) => {}
            Token::Comment(text) => self.insert_comment(text),
            Token::Start(tag) if tag.tag == Tag::Html => self.start_tag_in_body(tag),
            Token::Start(tag) if belongs_in_head(tag.tag) => self.start_tag_in_head(tag),
            Token::Start(tag) if tag.tag == Tag::Noscript => {
                self.open(tag);
                self.parser.mode = Mode::InHeadNoscript;
            }
            Token::Start(tag) if tag.tag == Tag::Head => {}
            Token::End(tag) if tag.tag == Tag::Template => self.close_template(),
            Token::End(tag) if tag.tag == Tag::Head => {
                self.parser.stack.pop();
                self.parser.mode = Mode::AfterHead;
            }
            Token::End(tag) if !implies_body(tag.tag) => {}
            token => {
                self.parser.stack.pop();
                return self.reprocess_in(Mode::AfterHead, token);
            }
        }
        None
    }

    fn start_tag_in_head(&mut self, token: TagToken) {
        match token.tag {
            Tag::Script | Tag::Style if self.parser.dialect.markup_in_scripts => {
                self.open(token);
                self.parser.original_mode = std::mem::replace(&mut self.parser.mode, Mode::ScriptMarkup);
            }
            Tag::Script => self.open_raw_text(token, State::Script),
            Tag::Style | Tag::Noframes => self.open_raw_text(token, State::Rawtext),
            Tag::Title => self.open_raw_text(token, State::Rcdata),
            Tag::Template => {
                self.open(token);
                self.parser.formatting.push_marker();
                self.parser.forbids_frameset = true;
                self.parser.template_modes.push(Mode::InTemplate);
                self.parser.mode = Mode::InTemplate;
            }
            _ => {
                self.insert_void(token);
                if token.tag == Tag::Meta && self.parser.declared_encoding.is_none() {
                    let value = |name| self.tree.attribute(token.attributes, name).map(str::as_bytes);
                    let pragma =
                        || encoding::declared(encoding::pragma_label(value(Attr::HttpEquiv)?, value(Attr::Content)?)?);
                    self.parser.declared_encoding = value(Attr::Charset).and_then(encoding::declared).or_else(pragma);
                }
            }
        }
    }

    /// Not in the standard: plain nesting inside a `script` or `style` whose content is markup.
    pub(super) fn script_markup(&mut self, token: Token) -> Reprocess {
        let host = self.parser.stack.iter().rposition(|entry| matches!(entry.html, Tag::Script | Tag::Style));
        match (token, host) {
            (Token::Text(text), _) => self.insert_text(text),
            (Token::Comment(text), _) => self.insert_comment(text),
            (Token::Start(tag), _)
                if tag.self_closing || tag.tag.is_void() || matches!(tag.tag, Tag::Script | Tag::Style) =>
            {
                _ = self.insert_void(tag)
            }
            (Token::Start(tag), _) => {
                // As unknown elements, they cannot affect the modes outside.
                let node = self.insert_void(tag);
                self.parser.stack.push(Entry {
                    html: Tag::Other,
                    traits: Traits::default(),
                    ..Entry::html(node, tag, &self.tree)
                });
            }
            (Token::End(tag), Some(host)) => {
                let name = name_of(tag, &self.tree);
                let closed = host + self.parser.stack[host..].iter().rposition(|entry| entry.name == name)?;
                self.parser.stack.truncate(closed);
                if closed == host {
                    self.parser.mode = self.parser.original_mode;
                }
            }
            (Token::Eof, _) | (_, None) => {
                self.parser.stack.truncate(host.unwrap_or(usize::MAX));
                return self.reprocess_in(self.parser.original_mode, token);
            }
            _ => {}
        }
        None
    }

    pub(super) fn in_head_noscript(&mut self, token: Token) -> Reprocess {
        use Tag::*;
        match self.insert_leading_space(token)? {
            Token::Doctype(..) => {}
            Token::Comment(text) => self.insert_comment(text),
            Token::Start(tag)
                if matches!(tag.tag, Html | Basefont | Bgsound | Link | Meta | Noframes | Style | Head) =>
            {
                return self.in_head(token);
            }
            Token::Start(tag) if tag.tag == Noscript => {}
            Token::End(tag) if tag.tag == Noscript => {
                self.parser.stack.pop();
                self.parser.mode = Mode::InHead;
            }
            Token::End(tag) if tag.tag != Br => {}
            token => {
                self.parser.stack.pop();
                return self.reprocess_in(Mode::InHead, token);
            }
        }
        None
    }

    pub(super) fn after_head(&mut self, token: Token) -> Reprocess {
        match self.insert_leading_space(token)? {
            Token::Doctype(..) => {}
            Token::Comment(text) => self.insert_comment(text),
            Token::Start(tag) if matches!(tag.tag, Tag::Html | Tag::Head) => return self.in_head(token),
            Token::Start(tag) if tag.tag == Tag::Body => {
                self.open(tag);
                self.parser.forbids_frameset = true;
                self.parser.mode = Mode::InBody;
            }
            Token::Start(tag) if tag.tag == Tag::Frameset => {
                self.open(tag);
                self.parser.mode = Mode::InFrameset;
            }
            Token::Start(tag) if belongs_in_head(tag.tag) => {
                let (head, depth) = (self.parser.head?, self.parser.stack.len());
                if self.tree.arena.nodes[head as usize].tag != Tag::Head {
                    self.note_out_of_reach("an element stays outside the head");
                }
                self.parser.stack.push(Entry::html(head, TagToken::implied(Tag::Head), &self.tree));
                self.start_tag_in_head(tag);
                self.parser.stack.remove(depth);
            }
            Token::End(tag) if !implies_body(tag.tag) => {}
            token => {
                self.open_implied(Tag::Body);
                return self.reprocess_in(Mode::InBody, token);
            }
        }
        None
    }

    pub(super) fn in_template(&mut self, token: Token) -> Reprocess {
        use Tag::*;
        match token {
            Token::Start(tag) if belongs_in_head(tag.tag) => self.start_tag_in_head(tag),
            Token::Start(tag) => {
                let mode = match tag.tag {
                    Caption | Colgroup | Tbody | Tfoot | Thead => Mode::InTable,
                    Col => Mode::InColumnGroup,
                    Tr => Mode::InTableBody,
                    Td | Th => Mode::InRow,
                    _ => Mode::InBody,
                };
                *self.parser.template_modes.last_mut()? = mode;
                return self.reprocess_in(mode, token);
            }
            Token::End(tag) if tag.tag == Template => self.close_template(),
            Token::End(_) => {}
            Token::Eof if self.parser.stack.holds(Template) => {
                self.close_template();
                return Some(token);
            }
            Token::Eof => {}
            _ => return self.in_body(token),
        }
        None
    }

    fn close_template(&mut self) {
        if self.parser.stack.close(Tag::Template, Traits::default()) {
            self.parser.formatting.clear_to_marker();
            self.parser.template_modes.pop();
            self.reset_insertion_mode();
        }
    }

    /// "After body" and "after after body".
    pub(super) fn after_body(&mut self, token: Token) -> Reprocess {
        match token {
            Token::Comment(text) if self.parser.mode == Mode::AfterAfterBody => self.append_comment_to_document(text),
            Token::Comment(text) => {
                _ = self.tree.insert(Place::In(self.parser.stack[0].node), Slot::leaf(NodeKind::Comment, text))
            }
            Token::Text(text) if self.is_space(text) => self.text_in_body(text),
            Token::Start(tag) if tag.tag == Tag::Html => self.start_tag_in_body(tag),
            Token::Doctype(..) | Token::Eof => {}
            _ => return self.reprocess_in(Mode::InBody, token),
        }
        None
    }

    /// "In frameset", "after frameset" and "after after frameset".
    pub(super) fn in_or_after_frameset(&mut self, token: Token) -> Reprocess {
        match (self.parser.mode, token) {
            (Mode::AfterAfterFrameset, Token::Comment(text)) => self.append_comment_to_document(text),
            (_, Token::Comment(text)) => self.insert_comment(text),
            (mode, Token::Text(text)) => {
                let space = self.space_only(text);
                if mode == Mode::AfterAfterFrameset && !space.is_empty() {
                    self.reconstruct_formatting();
                }
                self.insert_text(space);
            }
            (_, Token::Start(tag)) if matches!(tag.tag, Tag::Html | Tag::Noframes) => return self.in_head(token),
            (Mode::InFrameset, Token::Start(tag)) if tag.tag == Tag::Frameset => self.open(tag),
            (Mode::InFrameset, Token::Start(tag)) if tag.tag == Tag::Frame => _ = self.insert_void(tag),
            (Mode::InFrameset, Token::End(tag)) if tag.tag == Tag::Frameset => {
                self.parser.stack.pop();
                if self.parser.stack.current().html != Tag::Frameset {
                    self.parser.mode = Mode::AfterFrameset;
                }
            }
            (Mode::AfterFrameset, Token::End(tag)) if tag.tag == Tag::Html => {
                self.parser.mode = Mode::AfterAfterFrameset
            }
            _ => {}
        }
        None
    }
}
