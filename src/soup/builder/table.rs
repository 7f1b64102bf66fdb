//! The insertion modes inside a table.

use super::stack::Traits;
use super::{Builder, Mode, Reprocess};
use crate::soup::tokenizer::{Ahead, TagToken, Token};
use crate::tree::Span;
use crate::tree::Tag::{self, Body, Caption, Col, Colgroup, Html, Table, Tbody, Td, Template, Tfoot, Th, Thead, Tr};

const SECTIONS: [Tag; 3] = [Tbody, Tfoot, Thead];
/// Whitespace past this much stays in the table, whatever follows it.
const HELD_SPACE: usize = 1 << 20;

pub(super) fn is_table_part(tag: Tag) -> bool {
    matches!(tag, Caption | Col | Colgroup | Tbody | Td | Tfoot | Th | Thead | Tr)
}

/// The end tags that a table mode ignores, unless it has a rule for them.
fn is_ignored_end(tag: Tag) -> bool {
    is_table_part(tag) || matches!(tag, Body | Html)
}

impl Builder<'_> {
    pub(super) fn in_table(&mut self, token: Token) -> Reprocess {
        let current = self.parser.stack.current();
        match token {
            Token::Text(_) | Token::Nul(_) if current.is(Traits::FOSTERS) || current.html == Template => {
                self.parser.original_mode = self.parser.mode;
                return self.reprocess_in(Mode::InTableText, token);
            }
            Token::Comment(text) => self.insert_comment(text),
            Token::Start(tag) if is_table_part(tag.tag) => return self.open_table_part(tag),
            Token::Start(tag) if tag.tag == Table => return self.close_table().then_some(token),
            Token::End(tag) if tag.tag == Table => _ = self.close_table(),
            Token::End(tag) if is_ignored_end(tag.tag) => {}
            Token::Start(tag) if matches!(tag.tag, Tag::Style | Tag::Script | Template) => return self.in_head(token),
            Token::Start(tag) if tag.tag == Tag::Input && self.is_hidden_input(tag) => _ = self.insert_void(tag),
            Token::Start(tag) if tag.tag == Tag::Form => {
                if self.parser.form.is_none() && !self.parser.stack.holds(Template) {
                    self.open(tag);
                    self.point_at_form();
                    self.parser.stack.pop();
                }
            }
            _ => return self.foster(token),
        }
        None
    }

    fn foster(&mut self, token: Token) -> Reprocess {
        self.parser.foster_parenting = true;
        let next = self.in_body(token);
        self.parser.foster_parenting = false;
        next
    }

    /// Opens a child of the table: this one, or the one that it implies.
    fn open_table_part(&mut self, token: TagToken) -> Reprocess {
        self.parser.stack.clear_back_to(&[Table]);
        let (child, mode) = match token.tag {
            Caption => (Caption, Mode::InCaption),
            Colgroup | Col => (Colgroup, Mode::InColumnGroup),
            Tfoot | Thead => (token.tag, Mode::InTableBody),
            _ => (Tbody, Mode::InTableBody),
        };
        if child == Caption {
            self.parser.formatting.push_marker();
        }
        self.open_or_imply(child, token, mode)
    }

    fn open_or_imply(&mut self, wanted: Tag, token: TagToken, mode: Mode) -> Reprocess {
        self.open(if token.tag == wanted { token } else { TagToken::implied(wanted) });
        self.reprocess_in(mode, Token::Start(token)).filter(|_| token.tag != wanted)
    }

    fn close_table(&mut self) -> bool {
        let was_open = self.parser.stack.close(Table, Traits::TABLE_SCOPE);
        if was_open {
            self.reset_insertion_mode();
        }
        was_open
    }

    /// Closes the innermost of `tags` in table scope and switches to `mode`. Returns whether there was one.
    #[inline]
    fn close_table_part(&mut self, tags: &[Tag], mode: Mode) -> bool {
        let Some(index) = self.parser.stack.find(Traits::TABLE_SCOPE, |entry| tags.contains(&entry.html)) else {
            return false;
        };
        if matches!(self.parser.stack[index].html, Caption | Td | Th) {
            self.parser.formatting.clear_to_marker();
        }
        self.parser.stack.truncate(index);
        self.parser.mode = mode;
        true
    }

    fn in_table_scope(&self, tag: Tag) -> bool {
        self.parser.stack.in_scope(tag, Traits::TABLE_SCOPE).is_some()
    }

    /// Whitespace that a tag follows need not be held back.
    #[inline(never)]
    pub(super) fn text_between_table_parts(&mut self, text: Span) {
        let is_before_tag = matches!(self.parser.tokenizer.ahead(&self.tree), Ahead::StartTag | Ahead::EndTag);
        if is_before_tag && self.parser.stack.current().is(Traits::FOSTERS) && self.is_space(text) {
            self.insert_text(text);
        } else {
            self.process(Token::Text(text));
        }
    }

    /// Only whitespace is held back: once other text is met, the whole run is known to be fostered.
    pub(super) fn in_table_text(&mut self, token: Token) -> Reprocess {
        match token {
            Token::Nul(_) => {}
            Token::Text(text) if !self.parser.table_text_is_fostered && self.is_space(text) => {
                self.parser.table_space.push_str(self.tree.str(text));
                if self.parser.table_space.len() > HELD_SPACE {
                    self.end_table_text();
                }
            }
            Token::Text(_) => {
                self.parser.table_text_is_fostered = true;
                self.release_table_space();
                self.foster(token);
            }
            _ => {
                self.end_table_text();
                return Some(token);
            }
        }
        None
    }

    pub(super) fn end_table_text(&mut self) {
        self.release_table_space();
        self.parser.table_text_is_fostered = false;
        self.parser.mode = self.parser.original_mode;
    }

    fn release_table_space(&mut self) {
        let space = self.tree.store(&self.parser.table_space);
        self.parser.table_space.clear();
        if !self.parser.table_text_is_fostered {
            self.insert_text(space);
        } else if !space.is_empty() {
            self.foster(Token::Text(space));
        }
    }

    pub(super) fn in_caption(&mut self, token: Token) -> Reprocess {
        match token {
            Token::End(tag) if tag.tag == Caption => _ = self.close_table_part(&[Caption], Mode::InTable),
            Token::End(tag) if tag.tag == Table => {
                return self.close_table_part(&[Caption], Mode::InTable).then_some(token);
            }
            Token::Start(tag) if is_table_part(tag.tag) => {
                return self.close_table_part(&[Caption], Mode::InTable).then_some(token);
            }
            Token::End(tag) if is_ignored_end(tag.tag) => {}
            _ => return self.in_body(token),
        }
        None
    }

    pub(super) fn in_column_group(&mut self, token: Token) -> Reprocess {
        match self.insert_leading_space(token)? {
            Token::Comment(_) | Token::Doctype(..) | Token::Eof => return self.in_body(token),
            Token::Start(tag) if matches!(tag.tag, Html | Template) => return self.in_head(token),
            Token::End(tag) if tag.tag == Template => return self.in_head(token),
            Token::Start(tag) if tag.tag == Col => _ = self.insert_void(tag),
            Token::End(tag) if tag.tag == Col => {}
            token if self.parser.stack.current().html == Colgroup => {
                self.parser.stack.pop();
                return self
                    .reprocess_in(Mode::InTable, token)
                    .filter(|token| !matches!(token, Token::End(tag) if tag.tag == Colgroup));
            }
            Token::Text(text) => {
                let space = self.space_only(text);
                self.insert_text(space);
            }
            _ => {}
        }
        None
    }

    pub(super) fn in_table_body(&mut self, token: Token) -> Reprocess {
        match token {
            Token::Start(tag) if matches!(tag.tag, Tr | Th | Td) => {
                self.parser.stack.clear_back_to(&SECTIONS);
                return self.open_or_imply(Tr, tag, Mode::InRow);
            }
            Token::End(tag) if SECTIONS.contains(&tag.tag) => _ = self.close_table_part(&[tag.tag], Mode::InTable),
            Token::End(tag) if tag.tag == Table => {
                return self.close_table_part(&SECTIONS, Mode::InTable).then_some(token);
            }
            Token::Start(tag) if is_table_part(tag.tag) => {
                return self.close_table_part(&SECTIONS, Mode::InTable).then_some(token);
            }
            _ => return self.in_table(token),
        }
        None
    }

    pub(super) fn in_row(&mut self, token: Token) -> Reprocess {
        let ends_row = match token {
            Token::Start(tag) if matches!(tag.tag, Th | Td) => {
                self.open_cell(tag);
                return None;
            }
            Token::End(tag) if tag.tag == Tr => {
                self.close_table_part(&[Tr], Mode::InTableBody);
                return None;
            }
            Token::Start(tag) => is_table_part(tag.tag),
            Token::End(tag) => tag.tag == Table || (SECTIONS.contains(&tag.tag) && self.in_table_scope(tag.tag)),
            _ => false,
        };
        if ends_row { self.close_table_part(&[Tr], Mode::InTableBody).then_some(token) } else { self.in_table(token) }
    }

    #[inline(always)]
    pub(super) fn open_cell(&mut self, tag: TagToken) {
        self.parser.stack.clear_back_to(&[Tr]);
        self.open(tag);
        self.parser.formatting.push_marker();
        self.parser.mode = Mode::InCell;
    }

    pub(super) fn close_cell(&mut self, tag: Tag) {
        self.close_table_part(&[tag], Mode::InRow);
    }

    pub(super) fn in_cell(&mut self, token: Token) -> Reprocess {
        match token {
            Token::End(tag) if matches!(tag.tag, Td | Th) => self.close_cell(tag.tag),
            Token::Start(tag) if is_table_part(tag.tag) => {
                return self.close_table_part(&[Td, Th], Mode::InRow).then_some(token);
            }
            Token::End(tag) if matches!(tag.tag, Table | Tbody | Tfoot | Thead | Tr) => {
                return (self.in_table_scope(tag.tag) && self.close_table_part(&[Td, Th], Mode::InRow))
                    .then_some(token);
            }
            Token::End(tag) if is_ignored_end(tag.tag) => {}
            _ => return self.in_body(token),
        }
        None
    }
}
