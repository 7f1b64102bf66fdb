//! `REGEX` and `REPLACE`: XPath's regular expressions, in the syntax of the `regex` crate.

use std::sync::{Arc, Mutex};

use regex::{Regex, RegexBuilder};
use spargebra::algebra::Function;

use super::function::Evaluate;
use super::{Context, Expression, Value};
use crate::query::QueryError;
use crate::sync::lock;

/// The crate does not tell the size of what it has compiled, so these limits are tried in turn.
const SIZES: [usize; 3] = [16 << 10, 256 << 10, 4 << 20];
/// For all constant patterns of a query.
const TOTAL_SIZE: usize = 64 << 20;

/// A call of `REGEX` or `REPLACE`.
pub(crate) struct Matching {
    text: Expression,
    replacement: Option<Expression>,
    pattern: Pattern,
}

enum Pattern {
    Fixed(Regex, bool),
    /// Pattern and flags, and the last ones that were compiled.
    Computed(Expression, Expression, Mutex<Option<(String, String, Arc<Regex>)>>),
}

impl Matching {
    /// Fails with the reason if the pattern is a constant that cannot be compiled. Its size is added to `total`.
    pub(crate) fn new(
        function: &Function,
        mut arguments: Vec<Expression>,
        total: &mut usize,
    ) -> Result<Self, QueryError> {
        let replacement = (*function == Function::Replace).then(|| arguments.remove(2));
        let flags = arguments.drain(2..).next().unwrap_or(Expression::Constant(Value::string("")));
        let fixed = |expression: &Expression| match expression {
            Expression::Constant(value) => value.clone().into_simple(),
            _ => None,
        };
        let pattern = arguments.remove(1);
        let pattern = match fixed(&pattern).zip(fixed(&flags)) {
            Some((pattern, flags)) => {
                let (regex, size) = compile(&pattern, &flags).map_err(QueryError::Unsupported)?;
                *total += size;
                if *total > TOTAL_SIZE {
                    return Err(QueryError::TooLarge(format!("regular expressions of over {} MiB", TOTAL_SIZE >> 20)));
                }
                Pattern::Fixed(regex, flags.contains('q'))
            }
            None => Pattern::Computed(pattern, flags, Mutex::default()),
        };
        Ok(Self { text: arguments.remove(0), replacement, pattern })
    }

    pub(super) fn evaluate<'a>(&'a self, value: Evaluate<'_, 'a>, context: &dyn Context) -> Option<Value<'a>> {
        let (text, tag) = value(&self.text)?.into_string()?;
        let computed;
        let (regex, is_literal) = match &self.pattern {
            Pattern::Fixed(regex, is_literal) => (regex, *is_literal),
            Pattern::Computed(pattern, flags, last) => {
                let (pattern, flags) = (value(pattern)?.into_simple()?, value(flags)?.into_simple()?);
                let mut last = lock(last);
                if last.as_ref().is_none_or(|last| last.0 != pattern || last.1 != flags) {
                    *last = Some((pattern.to_string(), flags.to_string(), Arc::new(compile(&pattern, &flags).ok()?.0)));
                }
                computed = last.as_ref()?.2.clone();
                (&*computed, flags.contains('q'))
            }
        };
        let Some(replacement) = &self.replacement else { return Some(Value::Boolean(regex.is_match(&text))) };
        let replacement = value(replacement)?.into_simple()?;
        let template =
            if is_literal { replacement.replace('$', "$$") } else { template(&replacement, regex.captures_len())? };
        let (mut replaced, mut end, references) = (String::new(), 0, template.matches('$').count());
        for captures in regex.captures_iter(&text) {
            let found = captures.get(0)?;
            context.afford(replaced.len() + references * found.len())?;
            replaced.push_str(&text[end..found.start()]);
            captures.expand(&template, &mut replaced);
            end = found.end();
        }
        Some(Value::Literal((replaced + &text[end..]).into(), tag))
    }
}

/// The expression, and a bound on its size.
fn compile(pattern: &str, flags: &str) -> Result<(Regex, usize), String> {
    if let Some(flag) = flags.chars().find(|flag| !"smixq".contains(*flag)) {
        return Err(format!("'{flag}' is not a flag of regular expressions; those are s, m, i, x and q"));
    }
    let pattern = if flags.contains('q') { regex::escape(pattern) } else { translated(pattern, flags.contains('x')) };
    let mut builder = RegexBuilder::new(&pattern);
    builder
        .dot_matches_new_line(flags.contains('s'))
        .multi_line(flags.contains('m'))
        .case_insensitive(flags.contains('i'));
    let [.., largest] = SIZES;
    let mut attempts = SIZES.into_iter().map(|size| builder.size_limit(size).build().map(|regex| (regex, size)));
    let outcome = attempts.find(|outcome| !matches!(outcome, Err(regex::Error::CompiledTooBig(_))));
    outcome.unwrap_or(Err(regex::Error::CompiledTooBig(largest))).map_err(|error| error.to_string())
}

/// XPath subtracts a class with `-[…]`, and knows no `&&` or `~~`. Its `x` flag knows no comments, and spares classes.
fn translated(pattern: &str, ignores_spaces: bool) -> String {
    let (mut out, mut classes, mut characters) = (String::new(), Vec::new(), pattern.chars().peekable());
    while let Some(character) = characters.next() {
        match (character, classes.last()) {
            ('\\', _) => {
                out.push('\\');
                out.extend(characters.next());
                continue;
            }
            (_, None) if ignores_spaces && character.is_ascii_whitespace() => continue,
            ('[', _) => classes.push(out.len()),
            (']', _) => drop(classes.pop()),
            ('&' | '~', Some(_)) => out.push('\\'),
            ('-', Some(&start)) if characters.peek() == Some(&'[') && !matches!(&out[start..], "[" | "[^") => {
                // Brackets around what came before keep a `^` from applying to the difference.
                out.insert(start, '[');
                out.push_str("]-");
            }
            _ => {}
        }
        out.push(character);
    }
    out
}

/// An XPath replacement in the crate's syntax, where `$1a` would name a group `1a`.
fn template(replacement: &str, groups: usize) -> Option<String> {
    let (mut template, mut characters) = (String::new(), replacement.chars().peekable());
    while let Some(character) = characters.next() {
        match character {
            '\\' => match characters.next()? {
                '$' => template.push_str("$$"),
                '\\' => template.push('\\'),
                _ => return None,
            },
            '$' => {
                let mut group = characters.next()?.to_digit(10)? as usize;
                while let Some(longer) =
                    characters.peek().and_then(|next| next.to_digit(10)).map(|digit| group * 10 + digit as usize)
                    && longer < groups
                {
                    group = longer;
                    characters.next();
                }
                template.push_str(&format!("${{{group}}}"));
            }
            _ => template.push(character),
        }
    }
    Some(template)
}
