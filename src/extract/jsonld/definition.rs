//! Creating term definitions (JSON-LD 1.1 API §4.2.2).

use std::sync::Arc;

use hashbrown::HashMap;
use serde_json::{Map, Value};

use super::context::{Container, Context, Definition, Keyword, Meaning, ScopedContext, looks_like_keyword};
use super::processing::{Contexts, Mode, is_direction};
use super::script::Script;
use crate::extract::{limits, schema};
use crate::iri;
use crate::iri::has_scheme;

const SETTINGS: [&str; 8] =
    ["@base", "@direction", "@import", "@language", "@propagate", "@protected", "@version", "@vocab"];

/// An error code of the specification.
type Outcome<T = ()> = Result<T, &'static str>;

/// Defines the terms of one local context.
pub(super) struct Definer<'a, 's, 'e> {
    contexts: &'a Contexts,
    active: &'a mut Context,
    local: &'a Map<String, Value>,
    mode: Mode<'a>,
    script: &'a mut Script<'s, 'e>,
    /// The terms that were begun, and whether each is done.
    defined: HashMap<&'a str, bool>,
}

impl<'a, 's, 'e> Definer<'a, 's, 'e> {
    pub(super) fn new(
        contexts: &'a Contexts,
        active: &'a mut Context,
        local: &'a Map<String, Value>,
        mode: Mode<'a>,
        script: &'a mut Script<'s, 'e>,
    ) -> Self {
        Self { contexts, active, local, mode, script, defined: HashMap::new() }
    }

    pub(super) fn define_all(mut self) {
        for term in self.local.keys().filter(|key| !SETTINGS.contains(&key.as_str())) {
            if let Err(code) = self.define(term) {
                self.script.error(code, term);
            }
        }
    }

    /// Defines `name` if the local context has it.
    fn define(&mut self, name: &str) -> Outcome {
        let Some((term, value)) = self.local.get_key_value(name) else { return Ok(()) };
        match self.defined.get(name) {
            Some(true) => return Ok(()),
            Some(false) => return Err("cyclic IRI mapping"),
            None if self.mode.depth > limits::CONTEXT_DEPTH => {
                self.script.limit("terms depend on each other too deeply");
                return Ok(());
            }
            None => self.defined.insert(term, false),
        };
        let previous = Arc::make_mut(&mut self.active.terms).remove(name);
        self.mode.depth += 1;
        let created = self.create(term, value);
        self.mode.depth -= 1;
        self.defined.insert(term, true);

        let guarded = previous.filter(|previous| previous.is_protected && !self.mode.overrides_protected);
        let (definition, outcome) = match (created, guarded) {
            (Ok(Some(new)), Some(old)) if (Definition { is_protected: true, ..new.clone() }) == *old => {
                (Some(old), Ok(()))
            }
            (Ok(_), Some(old)) => (Some(old), Err("protected term redefinition")),
            (Ok(new), None) => (new.map(Arc::new), Ok(())),
            (Err(code), old) => (old, Err(code)),
        };
        if let Some(definition) = definition {
            let length = |meaning: &Meaning<'_>| if let Meaning::Iri(iri) = meaning { iri.len() } else { 0 };
            let size = 256 + length(&definition.meaning) + length(&definition.coercion);
            if length(&definition.meaning) > limits::NAMESPACE {
                self.script.limit("a term's IRI is too long");
            } else if self.script.hold(&mut self.active.weight, size) {
                self.active.has_scoped_contexts |= definition.context.is_some();
                Arc::make_mut(&mut self.active.terms).insert(name.into(), definition);
            }
        }
        outcome
    }

    /// IRI expansion, after defining the terms that it needs.
    fn expand(&mut self, name: &str) -> Outcome<Meaning<'static>> {
        if !looks_like_keyword(name) {
            self.define(name)?;
            if let Some((prefix, _)) = name.split_once(':').filter(|(it, rest)| *it != "_" && !rest.starts_with("//")) {
                self.define(prefix)?;
            }
        }
        Ok(self.active.expand_name(name).into_owned())
    }

    /// `None` for a term that is to be ignored.
    fn create(&mut self, term: &str, value: &Value) -> Outcome<Option<Definition>> {
        let is_about_sets =
            |(key, value): (&String, &Value)| key == "@protected" || (key == "@container" && value == "@set");
        match term {
            "" => return Err("invalid term definition"),
            "@type" if value.as_object().is_some_and(|it| !it.is_empty() && it.iter().all(is_about_sets)) => {}
            _ if Keyword::parse(term).is_some() => return Err("keyword redefinition"),
            _ if looks_like_keyword(term) => return Ok(None),
            _ => {}
        }
        let id = match value {
            Value::Null | Value::String(_) => Some(value),
            Value::Object(entries) => entries.get("@id"),
            _ => return Err("invalid term definition"),
        };
        let is_protected = value.get("@protected").map(|flag| flag.as_bool().ok_or("invalid @protected value"));
        let is_protected = is_protected.transpose()?.unwrap_or(self.local.get("@protected") == Some(&true.into()));
        let mut definition = Definition { is_protected, ..Definition::default() };
        if let Some(coercion) = value.get("@type") {
            definition.coercion = self.coercion(coercion)?;
        }

        let is_reserved =
            |iri: &Value| iri.as_str().is_some_and(|it| looks_like_keyword(it) && Keyword::parse(it).is_none());
        match (value.get("@reverse"), id) {
            (Some(_), _) if id.is_some() || value.get("@nest").is_some() => return Err("invalid reverse property"),
            (Some(iri), _) | (_, Some(iri)) if is_reserved(iri) => return Ok(None),
            (Some(reverse), _) => {
                definition.meaning = self.mapping(reverse)?;
                definition.is_reverse = true;
                if !matches!(definition.meaning, Meaning::Iri(_)) {
                    return Err("invalid IRI mapping");
                }
            }
            (_, Some(Value::Null)) => {}
            (_, Some(id)) if id != term => self.map_explicitly(term, id, value.is_string(), &mut definition)?,
            _ => definition.meaning = self.implied_mapping(term)?,
        }
        if let Some(container) = value.get("@container") {
            set_container(&mut definition, container)?;
        }
        for (key, entry) in value.as_object().into_iter().flatten() {
            self.apply_entry(term, (key, entry), value.get("@type").is_some(), &mut definition)?;
        }
        Ok(Some(definition))
    }

    fn coercion(&mut self, value: &Value) -> Outcome<Meaning<'static>> {
        let coercion = self.expand(value.as_str().ok_or("invalid type mapping")?)?;
        match &coercion {
            Meaning::Keyword(Keyword::Id | Keyword::Json | Keyword::None | Keyword::Vocab) => Ok(coercion),
            Meaning::Iri(iri) if iri::is_valid(iri) => Ok(coercion),
            _ => Err("invalid type mapping"),
        }
    }

    fn mapping(&mut self, id: &Value) -> Outcome<Meaning<'static>> {
        match self.expand(id.as_str().ok_or("invalid IRI mapping")?)? {
            Meaning::Keyword(Keyword::Context) => Err("invalid keyword alias"),
            Meaning::Iri(iri) if self.script.is_misspelled_namespace(&iri) => {
                Ok(Meaning::Iri(schema::NAMESPACE.into()))
            }
            Meaning::Iri(iri) if !has_scheme(&iri) && !iri.starts_with("_:") => Err("invalid IRI mapping"),
            meaning => Ok(meaning),
        }
    }

    fn map_explicitly(&mut self, term: &str, id: &Value, is_simple: bool, definition: &mut Definition) -> Outcome {
        definition.meaning = self.mapping(id)?;
        if term.trim_matches(':').contains(':') || term.contains('/') {
            // A term that looks like an IRI must mean that IRI.
            self.defined.get_mut(term).into_iter().for_each(|is_done| *is_done = true);
            if self.expand(term)? != definition.meaning {
                return Err("invalid IRI mapping");
            }
        } else if let Meaning::Iri(iri) = &definition.meaning {
            let is_namespace = iri.ends_with([':', '/', '?', '#', '[', ']', '@']) || iri.starts_with("_:");
            definition.is_prefix = is_simple && is_namespace && !term.contains(':');
        }
        Ok(())
    }

    fn implied_mapping(&mut self, term: &str) -> Outcome<Meaning<'static>> {
        let iri = match term.split_once(':').filter(|(prefix, _)| !prefix.is_empty()) {
            Some((prefix, suffix)) => {
                self.define(prefix)?;
                match self.active.term(prefix).map(|prefix| &prefix.meaning) {
                    Some(Meaning::Iri(namespace)) if !suffix.starts_with("//") => [namespace, suffix].concat(),
                    _ => term.to_owned(),
                }
            }
            None if term == "@type" => return Ok(Meaning::Keyword(Keyword::Type)),
            None => [self.active.vocabulary.as_deref().ok_or("invalid IRI mapping")?, term].concat(),
        };
        Ok(Meaning::Iri(iri.into()))
    }

    fn apply_entry(
        &mut self,
        term: &str,
        entry: (&str, &Value),
        is_typed: bool,
        definition: &mut Definition,
    ) -> Outcome {
        match entry {
            ("@id" | "@reverse" | "@container" | "@protected" | "@type", _) => {}
            ("@index", Value::String(property)) if definition.container.shape == Some(Keyword::Index) => {
                if !matches!(self.expand(property)?, Meaning::Iri(iri) if has_scheme(&iri)) {
                    return Err("invalid term definition");
                }
                definition.index = Some(property.clone());
            }
            ("@context", json) => {
                let mode = Mode { overrides_protected: true, is_trial: true, stays_local: false, ..self.mode };
                let errors = self.script.errors;
                self.contexts.process(self.active, json, mode, self.script);
                if self.script.errors > errors {
                    return Err("invalid scoped context");
                }
                definition.context = Some(Arc::new(ScopedContext { json: json.clone(), origin: mode.origin.cloned() }));
            }
            ("@language" | "@direction", _) if is_typed => {}
            ("@language", Value::Null) => definition.language = Some(None),
            ("@language", Value::String(tag)) => definition.language = Some(Some(tag.clone())),
            ("@language", _) => return Err("invalid language mapping"),
            ("@direction", direction) if is_direction(direction) => definition.direction = Some(direction.clone()),
            ("@direction", _) => return Err("invalid base direction"),
            ("@nest", Value::String(nest)) if nest == "@nest" || Keyword::parse(nest).is_none() => {
                definition.nest = Some(nest.clone());
            }
            ("@nest", _) => return Err("invalid @nest value"),
            ("@prefix", flag) if !term.contains([':', '/']) => {
                definition.is_prefix = flag.as_bool().ok_or("invalid @prefix value")?;
                if definition.is_prefix && matches!(definition.meaning, Meaning::Keyword(_)) {
                    return Err("invalid term definition");
                }
            }
            _ => return Err("invalid term definition"),
        }
        Ok(())
    }
}

fn set_container(definition: &mut Definition, value: &Value) -> Outcome {
    use Keyword::{Graph, Id, Index, Language, List, Set, Type, Vocab};
    if definition.is_reverse && !(value.is_null() || value == "@set" || value == "@index") {
        return Err("invalid reverse property");
    }
    let mut container = Container::default();
    for part in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
        match part.as_str().and_then(Keyword::parse) {
            None if definition.is_reverse => {}
            Some(Set) => container.is_set = true,
            Some(Graph) => container.is_graph = true,
            shape @ Some(Id | Index | Language | List | Type) if container.shape.is_none() => container.shape = shape,
            _ => return Err("invalid container mapping"),
        }
    }
    match (container.shape, &definition.coercion) {
        (Some(List), _) if container.is_set => return Err("invalid container mapping"),
        (Some(List | Language | Type), _) if container.is_graph => return Err("invalid container mapping"),
        (Some(Type), Meaning::Nothing) => definition.coercion = Meaning::Keyword(Id),
        (Some(Type), Meaning::Keyword(Id | Vocab)) => {}
        (Some(Type), _) => return Err("invalid type mapping"),
        _ => {}
    }
    definition.container = container;
    Ok(())
}
