//! Tree construction (HTML §13.2.6). Each insertion mode is a function of the same name.

mod body;
mod document;
mod foreign;
mod formatting;
mod quirks;
mod selected_content;
mod stack;
mod table;

use std::io;

use encoding_rs::Encoding;

use self::formatting::FormattingList;
use self::stack::{Entry, Stack, Traits};
use super::Dialect;
use super::tokenizer::{Ahead, State, TagToken, Token, Tokenizer};
use crate::report::{Position, Report};
use crate::tree::limits::{self, DEPTH_LIMIT, TOKEN_LIMIT, WINDOW_LIMIT};
use crate::tree::{Namespace, NodeId, NodeKind, Parser, Pause, Place, ROOT, Show, Slot, Span, Tag, Tree};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Mode {
    #[default]
    Initial,
    BeforeHtml,
    BeforeHead,
    InHead,
    InHeadNoscript,
    AfterHead,
    InBody,
    Text,
    ScriptMarkup,
    InTable,
    InTableText,
    InCaption,
    InColumnGroup,
    InTableBody,
    InRow,
    InCell,
    InTemplate,
    AfterBody,
    InFrameset,
    AfterFrameset,
    AfterAfterBody,
    AfterAfterFrameset,
}

/// What is left to do after a mode has seen a token: the token to process again, if any.
type Reprocess = Option<Token>;

/// The parser's state between windows.
#[derive(Default)]
pub(crate) struct HtmlParser {
    dialect: Dialect,
    tokenizer: Tokenizer,
    mode: Mode,
    /// Where `Text`, `ScriptMarkup` and `InTableText` return to.
    original_mode: Mode,
    template_modes: Vec<Mode>,
    stack: Stack,
    formatting: FormattingList,
    head: Option<NodeId>,
    /// The serial number of the form element pointer.
    form: Option<u32>,
    is_quirky: bool,
    forbids_frameset: bool,
    foster_parenting: bool,
    skips_newline: bool,
    /// Whitespace in a table, held until it is known whether other text follows.
    table_space: String,
    table_text_is_fostered: bool,
    /// The input of earlier windows, and the bytes that repeated elements have added.
    consumed: u64,
    repeated: u64,
    declared_encoding: Option<&'static Encoding>,
}

impl HtmlParser {
    /// Prepares for a new page, keeping the buffers.
    pub(crate) fn start_page(&mut self, dialect: Dialect) {
        let (mut stack, mut formatting) = (std::mem::take(&mut self.stack), std::mem::take(&mut self.formatting));
        stack.truncate(0);
        formatting.clear();
        *self = Self { dialect, stack, formatting, ..Self::default() };
    }

    /// The encoding that the first `meta` element to name one has named.
    pub(crate) fn declared_encoding(&self) -> Option<&'static Encoding> {
        self.declared_encoding
    }

    /// Calls `work` with the IDs of all nodes that the parser holds, and takes over its changes.
    fn with_handles<T>(&mut self, work: impl FnOnce(&mut [NodeId]) -> T) -> T {
        let mut handles: Vec<_> = self.stack.iter().map(|entry| entry.node).chain(self.head).collect();
        let result = work(&mut handles);
        for (handle, new) in self.stack.nodes_mut().chain(&mut self.head).zip(handles) {
            *handle = new;
        }
        result
    }

    fn put_in_order(&mut self, tree: &mut Tree<'_>, report: &mut Report) {
        self.with_handles(|handles| tree.put_in_order(handles));
        if tree.has_met(Tag::Selectedcontent) {
            let open: Vec<_> = self.stack.iter().map(|entry| entry.node).collect();
            selected_content::fill(tree, &open, report);
            self.with_handles(|handles| tree.put_in_order(handles));
        }
    }
}

impl Parser for HtmlParser {
    fn parse(&mut self, tree: &mut Tree<'_>, at: &mut usize, is_last: bool, report: &mut Report) -> Pause {
        (self.tokenizer.at, self.tokenizer.is_last) = (*at, is_last);
        self.consumed = self.consumed.wrapping_sub(*at as u64);
        let pause = Builder { parser: self, tree: Tree::new(tree.arena, tree.input), report }.run();
        *at = self.tokenizer.at;
        self.consumed = self.consumed.wrapping_add(*at as u64);
        pause
    }

    fn shorten(&mut self, text: &mut String, report: &mut Report) {
        let message = format_args!(
            "a token of over {} MiB: a comment was split, or attributes were dropped",
            limits::TOKEN >> 20
        );
        report.note(&TOKEN_LIMIT, Position::Unknown, message);
        self.tokenizer.shorten(text);
    }

    fn advance(&mut self, tree: &mut Tree<'_>, report: &mut Report, show: &mut Show<'_>) -> io::Result<()> {
        self.put_in_order(tree, report);
        let open: Vec<_> = self.stack.iter().map(|entry| entry.node).collect();
        let cut = tree.choose_cut(&open, report);
        show(tree, &cut, report)?;
        let mut attributes = self.formatting.attributes();
        self.with_handles(|handles| tree.carry_over(&cut, handles, &mut attributes, report));
        self.formatting.set_attributes(&attributes);
        if open.iter().any(|&node| cut.closes(node)) {
            report.note(
                &WINDOW_LIMIT,
                Position::Unknown,
                "misplaced content outgrew the window, and stays where it was met",
            );
        }
        Ok(())
    }

    fn finish(&mut self, tree: &mut Tree<'_>, report: &mut Report) {
        self.stack.truncate(0);
        self.head = None;
        self.put_in_order(tree, report);
    }
}

/// The parser at work on one stretch of input.
struct Builder<'a> {
    parser: &'a mut HtmlParser,
    tree: Tree<'a>,
    report: &'a mut Report,
}

impl Builder<'_> {
    fn run(&mut self) -> Pause {
        while !self.tree.is_full() {
            if self.take_plain_token() {
                continue;
            }
            self.parser.tokenizer.allows_cdata = self.parser.stack.current().namespace != Namespace::Html;
            let Some(token) = self.parser.tokenizer.next(&mut self.tree, self.report) else { return Pause::Starved };
            self.process(token);
            if matches!(token, Token::Eof) {
                return Pause::Done;
            }
        }
        Pause::Full
    }

    /// A shortcut through the dispatcher for the bulk of any page: tags and text where the rules
    /// for "in body" hold, and table rows. Returns whether it took a token.
    #[inline(always)]
    fn take_plain_token(&mut self) -> bool {
        let HtmlParser { tokenizer, stack, mode, skips_newline, .. } = &mut *self.parser;
        let (mode, is_foreign) = (*mode, stack.current().namespace != Namespace::Html);
        if !matches!(mode, Mode::InBody | Mode::InCell | Mode::InRow | Mode::InTableBody)
            || *skips_newline
            || is_foreign
            || stack.len() >= limits::DEPTH
        {
            return false;
        }
        self.tree.offset = tokenizer.at as u32;
        match tokenizer.ahead(&self.tree) {
            Ahead::Text => {
                let Some(text) = tokenizer.text(&mut self.tree) else { return false };
                if matches!(mode, Mode::InBody | Mode::InCell) {
                    self.text_in_body(text);
                } else {
                    self.text_between_table_parts(text);
                }
            }
            Ahead::StartTag => {
                let Some(tag) = tokenizer.tag(&mut self.tree, "<", self.report) else { return false };
                if mode == Mode::InBody || (mode == Mode::InCell && !table::is_table_part(tag.tag)) {
                    self.start_tag_in_body(tag);
                } else if mode == Mode::InRow && matches!(tag.tag, Tag::Td | Tag::Th) {
                    self.open_cell(tag);
                } else {
                    self.process(Token::Start(tag));
                }
            }
            Ahead::EndTag => {
                let mut tag = TagToken::implied(stack.current().html);
                if !tokenizer.skip_end_tag(&self.tree, tag.tag) {
                    let Some(other) = tokenizer.tag(&mut self.tree, "</", self.report) else { return false };
                    tag = other;
                }
                if mode == Mode::InCell && matches!(tag.tag, Tag::Td | Tag::Th) {
                    self.close_cell(tag.tag);
                } else if !self.close_current(tag.tag) {
                    self.process(Token::End(tag));
                }
            }
            _ => return false,
        }
        true
    }

    /// The tree construction dispatcher.
    #[inline(never)]
    fn process(&mut self, mut token: Token) {
        let skips_newline = std::mem::take(&mut self.parser.skips_newline);
        match &mut token {
            Token::Text(text) if skips_newline && self.tree.str(*text).starts_with('\n') => {
                *text = text.split_at(1).1;
                if text.is_empty() {
                    return;
                }
            }
            Token::Start(_) if self.parser.stack.len() >= limits::DEPTH => self.flatten(),
            _ => {}
        }
        let mut next = if self.is_foreign_content(token) { self.in_foreign_content(token) } else { Some(token) };
        while let Some(token) = next {
            next = self.in_mode(self.parser.mode, token);
        }
    }

    fn in_mode(&mut self, mode: Mode, token: Token) -> Reprocess {
        match mode {
            Mode::Initial => self.initial(token),
            Mode::BeforeHtml => self.before_html(token),
            Mode::BeforeHead => self.before_head(token),
            Mode::InHead => self.in_head(token),
            Mode::InHeadNoscript => self.in_head_noscript(token),
            Mode::AfterHead => self.after_head(token),
            Mode::InBody => self.in_body(token),
            Mode::Text => self.text(token),
            Mode::ScriptMarkup => self.script_markup(token),
            Mode::InTable => self.in_table(token),
            Mode::InTableText => self.in_table_text(token),
            Mode::InCaption => self.in_caption(token),
            Mode::InColumnGroup => self.in_column_group(token),
            Mode::InTableBody => self.in_table_body(token),
            Mode::InRow => self.in_row(token),
            Mode::InCell => self.in_cell(token),
            Mode::InTemplate => self.in_template(token),
            Mode::AfterBody | Mode::AfterAfterBody => self.after_body(token),
            Mode::InFrameset | Mode::AfterFrameset | Mode::AfterAfterFrameset => self.in_or_after_frameset(token),
        }
    }

    fn reprocess_in(&mut self, mode: Mode, token: Token) -> Reprocess {
        self.parser.mode = mode;
        Some(token)
    }

    /// Closes the innermost elements, so that the next one becomes their sibling.
    #[cold]
    fn flatten(&mut self) {
        self.report.note(
            &DEPTH_LIMIT,
            &self.tree,
            format_args!("elements nest over {} deep and were flattened", limits::DEPTH),
        );
        if self.parser.mode == Mode::InTableText {
            self.end_table_text();
        }
        while self.parser.stack.len() >= limits::DEPTH {
            let closed = self.parser.stack.pop();
            match closed.html {
                Tag::Td | Tag::Th | Tag::Caption | Tag::Template | Tag::Applet | Tag::Marquee | Tag::Object => {
                    self.parser.formatting.clear_to_marker();
                }
                _ => self.parser.formatting.forget(closed.serial),
            }
            if closed.html == Tag::Template {
                self.parser.template_modes.pop();
            }
            if closed.is(Traits::SETS_MODE) {
                self.reset_insertion_mode();
            }
        }
    }

    /// Charges `bytes` of copies to the page, unless copies would then dwarf the input.
    fn may_expand(&mut self, bytes: usize) -> bool {
        let repeated = self.parser.repeated + bytes as u64;
        let is_allowed =
            limits::allows_expansion(repeated, self.parser.consumed.wrapping_add(self.parser.tokenizer.at as u64));
        if is_allowed {
            self.parser.repeated = repeated;
        }
        is_allowed
    }

    /// Notes an edit of something that an earlier window has already shown.
    #[cold]
    fn note_out_of_reach(&mut self, what: &str) {
        self.report.note(&WINDOW_LIMIT, &self.tree, format_args!("{what}, because its place has left the window"));
    }

    /// "The appropriate place for inserting a node", with `target` as the override target.
    #[inline(always)]
    fn place_in(&mut self, target: Entry) -> Place {
        if self.parser.foster_parenting && target.is(Traits::FOSTERS) {
            self.foster_place(target)
        } else {
            Place::In(target.node)
        }
    }

    #[inline(always)]
    fn place(&mut self) -> Place {
        self.place_in(self.parser.stack.current())
    }

    #[cold]
    fn foster_place(&mut self, target: Entry) -> Place {
        let stack = &self.parser.stack;
        let host = stack
            .iter()
            .rfind(|entry| matches!(entry.html, Tag::Table | Tag::Template | Tag::Html))
            .copied()
            .unwrap_or(target);
        if host.html != Tag::Table {
            Place::In(host.node)
        } else if self.tree.is_carried(host.node) {
            self.note_out_of_reach("content stays inside a table");
            Place::In(target.node)
        } else {
            Place::Before(host.node)
        }
    }

    /// Inserts an HTML element and opens it.
    #[inline(always)]
    fn open(&mut self, tag: TagToken) {
        let node = self.insert_void(tag);
        self.parser.stack.push(Entry::html(node, tag, &self.tree));
    }

    fn open_implied(&mut self, tag: Tag) {
        self.open(TagToken::implied(tag));
    }

    /// Inserts an HTML element that is closed at once.
    #[inline(always)]
    fn insert_void(&mut self, tag: TagToken) -> NodeId {
        let place = self.place();
        self.tree.insert(place, Slot::element(tag.tag, Namespace::Html, tag.name, tag.attributes))
    }

    #[inline(always)]
    fn insert_text(&mut self, text: Span) {
        let place = self.place();
        self.tree.insert_text(place, text);
    }

    fn insert_comment(&mut self, text: Span) {
        let place = self.place();
        self.tree.insert(place, Slot::leaf(NodeKind::Comment, text));
    }

    fn append_comment_to_document(&mut self, text: Span) {
        self.tree.insert(Place::In(ROOT), Slot::leaf(NodeKind::Comment, text));
    }

    /// The generic raw text and RCDATA element parsing algorithms.
    fn open_raw_text(&mut self, tag: TagToken, state: State) {
        self.open(tag);
        (self.parser.tokenizer.state, self.parser.tokenizer.end_tag) = (state, tag.tag.name());
        self.parser.original_mode = std::mem::replace(&mut self.parser.mode, Mode::Text);
    }

    fn text(&mut self, token: Token) -> Reprocess {
        if let Token::Text(text) = token {
            self.insert_text(text);
            return None;
        }
        self.parser.stack.pop();
        self.parser.mode = self.parser.original_mode;
        matches!(token, Token::Eof).then_some(token)
    }

    /// The leading whitespace of `text`, and the rest as a token if there is any.
    fn split_space(&self, text: Span) -> (Span, Option<Token>) {
        let (space, rest) = text.split_at(text.len() - self.tree.str(text).trim_ascii_start().len());
        (space, (!rest.is_empty()).then_some(Token::Text(rest)))
    }

    /// Inserts the leading whitespace of a text token, and returns what is left of the token.
    fn insert_leading_space(&mut self, token: Token) -> Option<Token> {
        let Token::Text(text) = token else { return Some(token) };
        let (space, rest) = self.split_space(text);
        self.insert_text(space);
        rest
    }

    fn skip_leading_space(&self, token: Token) -> Option<Token> {
        if let Token::Text(text) = token { self.split_space(text).1 } else { Some(token) }
    }

    /// All the whitespace in `text`, for modes that ignore other characters.
    fn space_only(&mut self, text: Span) -> Span {
        let space: String = self.tree.str(text).chars().filter(char::is_ascii_whitespace).collect();
        if space.len() == text.len() { text } else { self.tree.store(&space) }
    }

    fn is_space(&self, text: Span) -> bool {
        self.tree.str(text).trim_ascii_start().is_empty()
    }

    /// "Reset the insertion mode appropriately".
    fn reset_insertion_mode(&mut self) {
        let parser = &mut *self.parser;
        parser.mode = match parser.stack.iter().rfind(|entry| entry.is(Traits::SETS_MODE)).map(|entry| entry.html) {
            Some(Tag::Td | Tag::Th) => Mode::InCell,
            Some(Tag::Tr) => Mode::InRow,
            Some(Tag::Tbody | Tag::Thead | Tag::Tfoot) => Mode::InTableBody,
            Some(Tag::Caption) => Mode::InCaption,
            Some(Tag::Colgroup) => Mode::InColumnGroup,
            Some(Tag::Table) => Mode::InTable,
            Some(Tag::Template) => parser.template_modes.last().copied().unwrap_or(Mode::InBody),
            Some(Tag::Head) => Mode::InHead,
            Some(Tag::Frameset) => Mode::InFrameset,
            Some(Tag::Html) if parser.head.is_none() => Mode::BeforeHead,
            Some(Tag::Html) => Mode::AfterHead,
            _ => Mode::InBody,
        };
    }
}
