//! A rough division of a query into tokens, for what the parser does not tell: limits, places and order.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    /// A keyword, a prefixed name or a number.
    Word,
    Variable,
    /// A string or an IRI.
    Quoted,
    Mark,
}

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub class: Class,
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub(super) fn is(&self, keyword: &str) -> bool {
        self.text.eq_ignore_ascii_case(keyword)
    }

    pub(super) fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

pub(super) fn tokens(query: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut rest) = (Vec::new(), query);
    loop {
        rest = rest.trim_ascii_start();
        let Some(first) = rest.chars().next() else { return tokens };
        let run = |is_part: &dyn Fn(char) -> bool| {
            let after = first.len_utf8();
            rest[after..].find(|character| !is_part(character)).map_or(rest.len(), |length| after + length)
        };
        let (class, length) = match first {
            '#' => {
                rest = rest.trim_start_matches(|character| character != '\n' && character != '\r');
                continue;
            }
            '"' | '\'' => (Class::Quoted, string_length(rest.as_bytes())),
            '<' => match run(&|character| character > ' ' && !"<>\"{}|^`".contains(character)) {
                length if rest[length..].starts_with('>') => (Class::Quoted, length + 1),
                _ => (Class::Mark, 1 + usize::from(rest.starts_with("<="))),
            },
            '?' | '$' if run(&is_letter) > 1 => (Class::Variable, run(&is_letter)),
            '0'..='9' => (
                Class::Word,
                rest[..run(&|character| is_letter(character) || character == '.')].trim_end_matches('.').len(),
            ),
            _ if is_letter(first) || first == ':' || first == '@' => (Class::Word, name_length(rest)),
            _ => {
                (Class::Mark, 1 + usize::from(["||", "&&", "!=", ">=", "^^"].iter().any(|pair| rest.starts_with(pair))))
            }
        };
        tokens.push(Token { class, text: &rest[..length], start: query.len() - rest.len() });
        rest = &rest[length..];
    }
}

fn is_letter(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_' || !character.is_ascii()
}

fn name_length(text: &str) -> usize {
    let mut is_escaped = false;
    let is_part = |&(at, character): &(usize, char)| {
        let was_escaped = std::mem::replace(&mut is_escaped, character == '\\');
        at == 0 || was_escaped || is_letter(character) || ":-.%\\".contains(character)
    };
    let length = text.char_indices().take_while(is_part).last().map_or(0, |(at, character)| at + character.len_utf8());
    text[..length].trim_end_matches('.').len()
}

fn string_length(text: &[u8]) -> usize {
    let quote = if text.starts_with(&[text[0]; 3]) { &text[..3] } else { &text[..1] };
    let mut at = quote.len();
    while at < text.len() {
        match text[at] {
            b'\\' => at += 2,
            b'\n' | b'\r' if quote.len() == 1 => return at,
            _ if text[at..].starts_with(quote) => return at + quote.len(),
            _ => at += 1,
        }
    }
    text.len()
}
