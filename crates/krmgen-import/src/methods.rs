//! Finds the methods of a document, and picks those that were asked for.

use std::collections::BTreeMap;

use crate::document::{Method, Resource};
use crate::{Document, Error};

/// A method, and where the document has it.
pub struct Located<'a> {
    /// The resources that it lies under, outermost first.
    pub resource: Vec<&'a str>,
    pub name: &'a str,
    pub method: &'a Method,
    /// The methods of its resource, chosen or not.
    pub siblings: &'a BTreeMap<String, Method>,
}

impl Located<'_> {
    /// Such as `shelves.books.get`.
    pub fn id(&self) -> String {
        [&self.resource[..], &[self.name]].concat().join(".")
    }
}

/// The methods that `only` names, and those of the resources that it names. With an empty `only`, all.
pub fn choose<'a>(document: &'a Document, only: &[String]) -> Result<Vec<Located<'a>>, Error> {
    let mut all = Vec::new();
    collect(&[], &document.methods, &document.resources, &mut all);
    // A method's `id` has the API's name in front.
    let is_named = |method: &Located<'_>, wanted: &str| {
        let names = [method.id(), method.resource.join(".")];
        names.iter().any(|name| name == wanted || format!("{}.{name}", document.name) == wanted)
    };
    if let Some(name) = only.iter().find(|wanted| !all.iter().any(|method| is_named(method, wanted))) {
        let known: Vec<_> = all.iter().flat_map(|method| [method.resource.join("."), method.id()]).collect();
        let nested = || known.iter().map(String::as_str).find(|known| known.split('.').any(|part| part == name));
        let closest = krmgen_yaml::closest(name, known.iter().map(String::as_str)).or_else(nested);
        return Err(Error::Unknown { name: name.clone(), closest: closest.map(str::to_owned) });
    }
    all.retain(|method| only.is_empty() || only.iter().any(|wanted| is_named(method, wanted)));
    Ok(all)
}

fn collect<'a>(
    path: &[&'a str],
    methods: &'a BTreeMap<String, Method>,
    resources: &'a BTreeMap<String, Resource>,
    found: &mut Vec<Located<'a>>,
) {
    found.extend(methods.iter().map(|(name, method)| Located {
        resource: path.to_vec(),
        name,
        method,
        siblings: methods,
    }));
    for (name, resource) in resources {
        collect(&[path, &[name]].concat(), &resource.methods, &resource.resources, found);
    }
}
