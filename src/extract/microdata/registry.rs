//! The vocabulary registry of Microdata to RDF.

use std::borrow::Cow;

use serde_json::Value;

use crate::extract::schema;
use crate::iri;
use crate::rdf::vocabulary::RDF_TYPE;

/// Says where known vocabularies' IRIs end, and which of their properties imply others.
#[derive(Clone, Debug)]
pub struct Registry {
    vocabularies: Vec<String>,
    /// A property's IRI, and that of one that it implies.
    implied: Vec<(String, String)>,
}

/// The W3C's default registry.
impl Default for Registry {
    fn default() -> Self {
        let schema_org = [schema::NAMESPACE, schema::SECURE_NAMESPACE];
        Self {
            vocabularies: schema_org
                .into_iter()
                .chain(["http://microformats.org/profile/hcard"])
                .map(Into::into)
                .collect(),
            implied: schema_org.map(|namespace| (format!("{namespace}additionalType"), RDF_TYPE.into())).into(),
        }
    }
}

impl Registry {
    /// Adds the vocabularies of a registry in the W3C's JSON format.
    pub fn extend(&mut self, registry: &Value) {
        for (vocabulary, entry) in registry.as_object().into_iter().flatten().filter(|(key, _)| iri::is_valid(key)) {
            self.vocabularies.push(vocabulary.clone());
            for (name, property) in entry["properties"].as_object().into_iter().flatten() {
                let lists = [&property["subPropertyOf"], &property["equivalentProperty"]];
                let others =
                    lists.into_iter().flat_map(|it| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice));
                for other in others.filter_map(Value::as_str).filter(|other| iri::is_valid(other)) {
                    self.implied.push(([&namespace(vocabulary), name.as_str()].concat(), other.to_owned()));
                }
            }
        }
    }

    /// What the names of properties are appended to, in an item of this type.
    pub(super) fn namespace_of<'a>(&'a self, class: &'a str) -> Cow<'a, str> {
        let known = self.vocabularies.iter().find(|vocabulary| class.starts_with(*vocabulary));
        let path = class.find("//").map_or(0, |at| at + 2);
        let end =
            || class[path..].find('#').or_else(|| class[path..].rfind('/')).map_or(class.len(), |at| path + at + 1);
        namespace(known.map_or_else(|| &class[..end()], String::as_str))
    }

    pub(super) fn implied_by<'a>(&'a self, property: &'a str) -> impl Iterator<Item = &'a str> {
        self.implied.iter().filter(move |(known, _)| known == property).map(|(_, other)| other.as_str())
    }
}

fn namespace(vocabulary: &str) -> Cow<'_, str> {
    if vocabulary.ends_with(['/', '#']) { vocabulary.into() } else { [vocabulary, "#"].concat().into() }
}
