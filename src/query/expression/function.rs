//! SPARQL's functions.
//!
//! Those that filters call on every row, that must see a term as it was written, or whose results can
//! outgrow the budget work on borrowed text here. The others are `spareval`'s.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, PoisonError};

use oxiri::Iri;
use oxrdf::vocab::xsd;
use oxrdf::{Literal, NamedNode};
use oxsdatatypes::{Date, DateTime};
use regex::{Regex, RegexBuilder};
use spareval::QueryEvaluator;
use spargebra::algebra::Function;
use sparopt::algebra::Expression as Constant;

use super::value::{Meaning, XSD};
use super::{Context, Expression, Number, Suffix, Value};
use crate::rdf::vocabulary::RDF_LANG_STRING;

/// The bytes of a compiled regular expression.
const REGEX_SIZE_LIMIT: usize = 4 << 20;

type Evaluate<'e, 'a> = &'e dyn Fn(&'a Expression) -> Option<Value<'a>>;

/// Whether `iri` names a constructor function that is known.
pub(crate) fn is_cast(iri: &str) -> bool {
    let names = ["string", "boolean", "integer", "decimal", "float", "double", "dateTime", "date"];
    iri.strip_prefix(XSD).is_some_and(|name| names.contains(&name))
}

pub(super) fn iri<'a>(base: Option<&Iri<String>>, reference: Value<'a>) -> Option<Value<'a>> {
    if let Value::Iri(_) = reference {
        return Some(reference);
    }
    let text = reference.into_simple()?;
    Some(Value::Iri(match base {
        Some(base) => Iri::parse(base.resolve(&text).ok()?.into_inner()).ok()?.into_inner().into(),
        None => Iri::parse(text).ok()?.into_inner(),
    }))
}

pub(super) fn call<'a>(
    function: &Function,
    arguments: &'a [Expression],
    value: Evaluate<'_, 'a>,
    context: &dyn Context,
) -> Option<Value<'a>> {
    let argument = |index: usize| value(arguments.get(index)?);
    // Argument compatibility: SPARQL 1.1, 17.4.3.1.2.
    let search = |test: fn(&str, &str) -> bool| {
        let ((text, tag), (part, part_tag)) = (argument(0)?.into_string()?, argument(1)?.into_string()?);
        (part_tag == Suffix::None || part_tag == tag).then(|| Value::Boolean(test(&text, &part)))
    };
    let recase = |change: fn(&str) -> String| {
        argument(0)?.into_string().map(|(text, tag)| Value::Literal(change(&text).into(), tag))
    };
    Some(match function {
        Function::Str => Value::string(argument(0)?.into_text()?),
        Function::Lang => match argument(0)? {
            Value::Iri(_) | Value::Blank(_) => return None,
            Value::Literal(_, Suffix::Language(tag)) => Value::string(tag),
            _ => Value::string(""),
        },
        Function::LangMatches => {
            Value::Boolean(language_matches(&argument(0)?.into_simple()?, &argument(1)?.into_simple()?))
        }
        Function::Datatype => Value::Iri(argument(0)?.into_datatype()?),
        Function::StrDt => match (argument(0)?.into_simple()?, argument(1)?) {
            (text, Value::Iri(datatype)) if datatype != RDF_LANG_STRING => Value::typed(text, datatype),
            _ => return None,
        },
        Function::IsIri => Value::Boolean(matches!(argument(0)?, Value::Iri(_))),
        Function::IsBlank => Value::Boolean(matches!(argument(0)?, Value::Blank(_))),
        Function::IsLiteral => Value::Boolean(!matches!(argument(0)?, Value::Iri(_) | Value::Blank(_))),
        Function::IsNumeric => Value::Boolean(argument(0)?.number().is_some()),
        Function::StrLen => Value::Number(Number::integer(argument(0)?.into_string()?.0.chars().count() as i64)),
        Function::Contains => search(|text, part| text.contains(part))?,
        Function::StrStarts => search(|text, part| text.starts_with(part))?,
        Function::StrEnds => search(|text, part| text.ends_with(part))?,
        Function::Concat => {
            let (mut joined, mut common) = (String::new(), None);
            for part in arguments {
                let (text, tag) = value(part)?.into_string()?;
                context.afford(joined.len() + text.len())?;
                joined.push_str(&text);
                common = Some(if common.is_none_or(|common| common == tag) { tag } else { Suffix::None });
            }
            Value::Literal(joined.into(), common.unwrap_or(Suffix::None))
        }
        Function::LCase => recase(str::to_lowercase)?,
        Function::UCase => recase(str::to_uppercase)?,
        Function::BNode if arguments.is_empty() => Value::Blank(context.blank_node(None)?.into()),
        Function::BNode => Value::Blank(context.blank_node(Some(&argument(0)?.into_simple()?))?.into()),
        Function::Now => Value::typed(context.now()?.to_owned().into(), xsd::DATE_TIME.as_str().into()),
        Function::Custom(name) if *name == xsd::DATE && arguments.len() == 1 => {
            let date = match argument(0)?.meaning() {
                Meaning::String(text) => text.parse().ok()?,
                Meaning::DateTime(time) => Date::try_from(time).ok()?,
                Meaning::Date(date) => date,
                _ => return None,
            };
            Value::typed(date.to_string().into(), xsd::DATE.as_str().into())
        }
        _ => {
            let constants = arguments.iter().map(|argument| constant(function, value(argument)?));
            let call = Constant::FunctionCall(function.clone(), constants.collect::<Option<_>>()?);
            EVALUATOR.with(|evaluator| evaluator.evaluate_expression(&call, []))?.into()
        }
    })
}

thread_local! {
    static EVALUATOR: QueryEvaluator = QueryEvaluator::new();
}

/// An argument for `spareval`, which is given a date as its first instant.
fn constant(function: &Function, value: Value<'_>) -> Option<Constant> {
    if !matches!(function, Function::Custom(name) if *name == xsd::STRING)
        && let Meaning::Date(date) = value.meaning()
    {
        return Some(Constant::Literal(DateTime::try_from(date).ok()?.into()));
    }
    Some(match value.spelled() {
        Value::Iri(iri) => Constant::NamedNode(NamedNode::new_unchecked(iri)),
        Value::Literal(text, suffix) => Constant::Literal(match suffix {
            Suffix::None => Literal::new_simple_literal(text),
            Suffix::Language(tag) => Literal::new_language_tagged_literal_unchecked(text, tag),
            Suffix::Datatype(iri) => Literal::new_typed_literal(text, NamedNode::new_unchecked(iri)),
        }),
        _ => return None,
    })
}

/// Basic filtering: RFC 4647, 3.3.1.
fn language_matches(tag: &str, range: &str) -> bool {
    if range == "*" {
        return !tag.is_empty();
    }
    tag.split_at_checked(range.len())
        .is_some_and(|(start, rest)| start.eq_ignore_ascii_case(range) && (rest.is_empty() || rest.starts_with('-')))
}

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
    /// Fails with the reason if the pattern is a constant that cannot be compiled.
    pub(crate) fn new(function: &Function, mut arguments: Vec<Expression>) -> Result<Self, String> {
        let replacement = (*function == Function::Replace).then(|| arguments.remove(2));
        let flags = arguments.drain(2..).next().unwrap_or(Expression::Constant(Value::string("")));
        let fixed = |expression: &Expression| match expression {
            Expression::Constant(value) => value.clone().into_simple(),
            _ => None,
        };
        let pattern = arguments.remove(1);
        let pattern = match fixed(&pattern).zip(fixed(&flags)) {
            Some((pattern, flags)) => Pattern::Fixed(compile(&pattern, &flags)?, flags.contains('q')),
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
                let mut last = last.lock().unwrap_or_else(PoisonError::into_inner);
                if last.as_ref().is_none_or(|last| last.0 != pattern || last.1 != flags) {
                    *last = Some((pattern.to_string(), flags.to_string(), Arc::new(compile(&pattern, &flags).ok()?)));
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

fn compile(pattern: &str, flags: &str) -> Result<Regex, String> {
    if let Some(flag) = flags.chars().find(|flag| !"smixq".contains(*flag)) {
        return Err(format!("'{flag}' is not a flag of regular expressions; those are s, m, i, x and q"));
    }
    let pattern = match (flags.contains('q'), flags.contains('x')) {
        (true, _) => Cow::Owned(regex::escape(pattern)),
        (false, true) => Cow::Owned(without_spaces(pattern)),
        (false, false) => Cow::Borrowed(pattern),
    };
    RegexBuilder::new(&pattern)
        .size_limit(REGEX_SIZE_LIMIT)
        .dot_matches_new_line(flags.contains('s'))
        .multi_line(flags.contains('m'))
        .case_insensitive(flags.contains('i'))
        .build()
        .map_err(|error| error.to_string())
}

/// XPath's `x` flag, unlike the crate's, knows no comments and spares character classes.
fn without_spaces(pattern: &str) -> String {
    let (mut depth, mut is_escaped) = (0usize, false);
    let is_kept = |character: &char| {
        match character {
            _ if std::mem::take(&mut is_escaped) => {}
            '\\' => is_escaped = true,
            '[' => depth += 1,
            ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > 0 || !character.is_ascii_whitespace()
    };
    pattern.chars().filter(is_kept).collect()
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
