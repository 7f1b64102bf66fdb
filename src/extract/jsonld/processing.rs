//! Context processing (JSON-LD 1.1 API §4.1.2). An error costs only the entry or term that has it.

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::{Map, Value};

use super::context::{BaseIri, Context, Meaning, ScopedContext};
use super::definition::Definer;
use super::loader::ContextLoader;
use super::schema_org::{self, Spelling};
use super::script::{Script, UNKNOWN_CONTEXT};
use crate::extract::{limits, schema};
use crate::iri::has_scheme;
use crate::iri::{self, Base};

/// How many processed contexts are kept for use again.
const CACHED: usize = 32;

/// The arguments of the algorithm, other than the two contexts.
#[derive(Clone, Copy, Default)]
pub(super) struct Mode<'a> {
    /// The URL of the remote context being processed.
    pub(super) origin: Option<&'a Base>,
    /// The remote contexts that led here.
    pub(super) trail: &'a [String],
    pub(super) overrides_protected: bool,
    pub(super) stays_local: bool,
    /// Whether a scoped context is only being checked.
    pub(super) is_trial: bool,
    pub(super) depth: usize,
}

/// How a scoped context comes to apply.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scope {
    Property,
    Type,
    TypeMap,
}

/// The context before, what was applied and how, and the context after.
type Application = (Arc<Context>, Arc<ScopedContext>, Scope, Arc<Context>);

/// Loads and processes contexts, and keeps those that recur.
pub(super) struct Contexts {
    loader: Arc<dyn ContextLoader>,
    pub(super) initial: Arc<Context>,
    /// Faultless remote contexts on top of the initial one. They hold for any page.
    remote: Vec<(String, Arc<Context>)>,
    /// These hold for one script.
    scoped: Vec<Application>,
}

impl Contexts {
    pub(super) fn new(loader: Arc<dyn ContextLoader>) -> Self {
        Self { loader, initial: Arc::default(), remote: Vec::new(), scoped: Vec::new() }
    }

    pub(super) fn end_script(&mut self) {
        self.scoped.clear();
    }

    /// Applies the value of a node's `@context`, when that is one URL.
    pub(super) fn apply_url(&mut self, active: &Arc<Context>, url: &str, script: &mut Script<'_, '_>) -> Arc<Context> {
        let known = self.remote.iter().find(|(known, _)| known == url).map(|(_, context)| context);
        let is_fresh = Arc::ptr_eq(active, &self.initial);
        // Nested nodes often repeat the context that they are in.
        if let Some(context) = known.filter(|context| is_fresh || Arc::ptr_eq(active, context)) {
            return context.clone();
        }
        // Whether a context is found here depends on earlier pages, so it must not count against this one.
        let (notes, is_shared) = (script.notes, is_fresh && has_scheme(url));
        script.is_free = is_shared;
        let context = Arc::new(self.process(active, &url.into(), Mode::default(), script));
        script.is_free = false;
        if is_shared && script.notes == notes {
            remember(&mut self.remote, (url.to_owned(), context.clone()));
        }
        context
    }

    pub(super) fn apply_scoped(
        &mut self,
        active: &Arc<Context>,
        (scoped, scope): (&Arc<ScopedContext>, Scope),
        script: &mut Script<'_, '_>,
    ) -> Arc<Context> {
        let mut known = self.scoped.iter();
        if let Some(entry) = known.find(|it| Arc::ptr_eq(&it.0, active) && Arc::ptr_eq(&it.1, scoped) && it.2 == scope)
        {
            return entry.3.clone();
        }
        let mode = Mode {
            origin: scoped.origin.as_ref(),
            overrides_protected: scope == Scope::Property,
            stays_local: scope == Scope::Type,
            ..Mode::default()
        };
        let context = Arc::new(self.process(active, &scoped.json, mode, script));
        remember(&mut self.scoped, (active.clone(), scoped.clone(), scope, context.clone()));
        context
    }

    pub(super) fn process(
        &self,
        active: &Context,
        local: &Value,
        mode: Mode<'_>,
        script: &mut Script<'_, '_>,
    ) -> Context {
        let mut result = active.clone();
        let propagates = local.get("@propagate").and_then(Value::as_bool).unwrap_or(!mode.stays_local);
        if !propagates && result.previous.is_none() {
            result.previous = Some(Arc::new(active.clone()));
        }
        if mode.depth > limits::CONTEXT_DEPTH {
            script.limit("contexts are nested too deeply (context overflow)");
            return result;
        }
        for context in local.as_array().map_or(std::slice::from_ref(local), Vec::as_slice) {
            // Adding terms copies the table.
            let copied = if context.is_object() { 32 * result.terms.len() } else { 0 };
            if !script.hold(&mut result.weight, 64 + copied) {
                break;
            }
            match context {
                Value::Null if !mode.overrides_protected && result.terms.values().any(|term| term.is_protected) => {
                    script.error("invalid context nullification", "@context");
                }
                Value::Null => {
                    result = Context { previous: result.previous.filter(|_| !propagates), ..Context::default() }
                }
                Value::String(url) => self.apply_remote(&mut result, url, mode, script),
                Value::Object(entries) => self.apply_entries(&mut result, entries, mode, script),
                _ => script.error("invalid local context", "@context"),
            }
        }
        result
    }

    fn apply_remote(&self, result: &mut Context, url: &str, mode: Mode<'_>, script: &mut Script<'_, '_>) {
        let Some((url, document)) = self.load(result, url, mode, script) else { return };
        if mode.trail.iter().any(|earlier| earlier == url.as_str()) {
            if !mode.is_trial {
                script.error("context overflow", url.as_str());
            }
            return;
        }
        let Some(context) = document.get("@context") else {
            return script.error("invalid remote context", url.as_str());
        };
        let trail = [mode.trail, &[url.as_str().to_owned()]].concat();
        let mode = Mode { origin: Some(&url), trail: &trail, stays_local: false, depth: mode.depth + 1, ..mode };
        *result = self.process(result, context, mode, script);
    }

    /// `None` if there is no such context, or if it is built in and has been applied to `result`.
    fn load(
        &self,
        result: &mut Context,
        url: &str,
        mode: Mode<'_>,
        script: &mut Script<'_, '_>,
    ) -> Option<(Base, Arc<Value>)> {
        if let Some(spelling) = schema_org::spelling(url).filter(|_| !self.loader.overrides(url)) {
            let message = format_args!("the context <{url}> is meant to be schema.org's");
            if spelling == Spelling::Exact || script.repair(&schema::RESPELLED, message) {
                schema_org::apply(result);
            } else {
                result.is_incomplete = true;
            }
            return None;
        }
        let base = mode.origin.unwrap_or(script.out.base());
        let resolved = iri::resolve_exactly(Some(base), url, &mut String::new()).and_then(Base::new);
        let loaded = resolved.ok_or_else(|| "it is no URL".to_owned());
        let loaded = loaded.and_then(|url| self.loader.load(url.as_str()).map(|document| (url, document)));
        if let Err(why) = &loaded {
            result.is_incomplete = true;
            script.note(&UNKNOWN_CONTEXT, format_args!("loading remote context failed: <{url}>: {why}"));
        }
        loaded.ok()
    }

    fn apply_entries(
        &self,
        result: &mut Context,
        own: &Map<String, Value>,
        mode: Mode<'_>,
        script: &mut Script<'_, '_>,
    ) {
        let entries = match own.get("@import") {
            Some(import) => self.import(result, import, own, mode, script).map_or(Cow::Borrowed(own), Cow::Owned),
            None => Cow::Borrowed(own),
        };
        for key in ["@version", "@base", "@vocab", "@language", "@direction", "@propagate", "@protected"] {
            if let Some(Err(code)) = entries.get(key).map(|value| apply_setting(result, (key, value), mode, script)) {
                script.error(code, key);
            }
        }
        Definer::new(self, result, &entries, mode, script).define_all();
    }

    fn import(
        &self,
        result: &mut Context,
        url: &Value,
        own: &Map<String, Value>,
        mode: Mode<'_>,
        script: &mut Script<'_, '_>,
    ) -> Option<Map<String, Value>> {
        let code = match url.as_str() {
            None => "invalid @import value",
            Some(url) => match self.load(result, url, mode, script)?.1.get("@context") {
                Some(Value::Object(imported)) if imported.contains_key("@import") => "invalid context entry",
                Some(Value::Object(imported)) => {
                    return Some(imported.clone().into_iter().chain(own.clone()).collect());
                }
                _ => "invalid remote context",
            },
        };
        script.error(code, "@import");
        None
    }
}

fn apply_setting(
    result: &mut Context,
    setting: (&str, &Value),
    mode: Mode<'_>,
    script: &mut Script<'_, '_>,
) -> Result<(), &'static str> {
    let document = script.out.base();
    match setting {
        ("@version", version) if version.as_f64() == Some(1.1) => {}
        ("@version", _) => return Err("invalid @version value"),
        ("@base", _) if !mode.trail.is_empty() => {}
        ("@base", Value::Null) => result.base = BaseIri::Nothing,
        ("@base", base) => {
            let base = base.as_str().filter(|base| has_scheme(base) || result.base(document).is_some());
            let base = script.resolve(result.base(document), base.ok_or("invalid base IRI")?);
            result.base =
                base.as_deref().and_then(Base::new).map_or(BaseIri::Nothing, |base| BaseIri::Own(base.into()));
        }
        ("@vocab", Value::Null) => result.vocabulary = None,
        ("@vocab", Value::String(vocabulary)) => {
            let Meaning::Iri(mut iri) = result.expand_name(vocabulary) else { return Err("invalid vocab mapping") };
            if script.is_misspelled_namespace(vocabulary) {
                iri = schema::NAMESPACE.into();
            } else if !has_scheme(&iri) && !iri.starts_with("_:") {
                script.notes += 1; // It depends on the page.
                iri = script.resolve(result.base(document), &iri).ok_or("invalid vocab mapping")?.into();
            }
            result.vocabulary = (iri.len() <= limits::NAMESPACE).then(|| iri.into());
            if result.vocabulary.is_none() {
                script.limit("a vocabulary's IRI is too long");
            }
        }
        ("@vocab", _) => return Err("invalid vocab mapping"),
        ("@language", Value::Null) => result.language = None,
        ("@language", Value::String(tag)) => result.language = Some(tag.as_str().into()),
        ("@language", _) => return Err("invalid default language"),
        ("@direction", direction) if !is_direction(direction) => return Err("invalid base direction"),
        ("@propagate", flag) if !flag.is_boolean() => return Err("invalid @propagate value"),
        ("@protected", flag) if !flag.is_boolean() => return Err("invalid @protected value"),
        _ => {}
    }
    Ok(())
}

pub(super) fn is_direction(value: &Value) -> bool {
    value.is_null() || value == "ltr" || value == "rtl"
}

fn remember<T>(cache: &mut Vec<T>, entry: T) {
    if cache.len() == CACHED {
        cache.remove(0);
    }
    cache.push(entry);
}
