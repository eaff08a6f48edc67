//! Which fields say which resource is meant.

use heck::{ToLowerCamelCase, ToSnakeCase};
use krmgen_definition::Input;
use krmgen_kind::NamePattern;
use prost_reflect::{FieldDescriptor, MessageDescriptor, MethodDescriptor};

use super::verbs::{self, Verbs};
use super::{is_key, layout, twins};
use crate::resource::{Unmanageable, patterns};
use crate::{naming, schema};

const BARE: [&str; 6] = ["id", "uid", "uuid", "name", "key", "slug"];

#[derive(Clone, Debug)]
pub struct Key {
    /// The outermost first.
    pub parents: Vec<Part>,
    pub id: Part,
}

/// The id of the resource or of a parent.
#[derive(Clone, Debug)]
pub struct Part {
    /// What requests call it, the usual name first.
    pub names: Vec<String>,
    /// The proto paths at which the resource holds it.
    pub paths: Vec<String>,
    pub input: Input,
    variable: String,
}

impl Key {
    pub(super) fn find(message: &MessageDescriptor, verbs: &Verbs) -> Result<Self, Unmanageable> {
        if verbs::batch_of(&verbs.get).is_some() {
            return Err(Unmanageable::Batch);
        }
        if verbs.get_lists && !layout::has_known_paging(&verbs.get) {
            return Err(Unmanageable::UnknownPaging);
        }
        let method = if verbs.get_lists { verbs.delete.as_ref() } else { Some(&verbs.get) };
        let method = method.ok_or(Unmanageable::NoKey)?;
        let (noun, in_url) = (verbs.noun.to_snake_case(), url_fields(method));
        let fields: Vec<_> = method.input().fields().filter(is_key).collect();
        let id = id_field(&fields, &in_url, &noun, verbs).ok_or(Unmanageable::NoKey)?;
        // Of `group_id` and `id` in one message, only the second is its own.
        if !is_named_after(id.name(), &noun)
            && [id.name(), "id"].map(|it| message.get_field_by_name(it).is_some()) == [true; 2]
        {
            return Err(Unmanageable::NoKey);
        }
        let is_parent = |field: &&FieldDescriptor| {
            let is_shared =
                [&verbs.create, &verbs.delete].into_iter().flatten().all(|write| takes(write, field.name()));
            *field != id && (in_url.iter().any(|name| name == field.name()) || is_shared && !layout::is_standard(field))
        };
        let mut parents: Vec<_> = fields.iter().filter(is_parent).collect();
        parents.sort_by_key(|field| in_url.iter().position(|name| name == field.name()));
        let parents = parents.into_iter().map(|field| parent(message, field, &noun)).collect();
        Ok(Self { parents, id: own(message, id, &noun) })
    }

    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        self.parents.iter().chain([&self.id])
    }

    /// The service knows no such names. They tell resources apart in a status, a reference and a log.
    pub fn pattern(&self) -> Option<NamePattern> {
        let pair =
            |part: &Part| format!("{}/{{{}}}", naming::plural(&part.variable).to_lower_camel_case(), part.variable);
        self.parts().map(pair).collect::<Vec<_>>().join("/").parse().ok()
    }
}

fn url_fields(method: &MethodDescriptor) -> Vec<String> {
    let url = patterns::urls(method).into_iter().next();
    url.iter().flat_map(|url| url.variables().map(|(field, _)| field.to_owned())).collect()
}

/// Whether the request has a field of this name, at the top or one message down.
fn takes(method: &MethodDescriptor, name: &str) -> bool {
    let request = method.input();
    let mut holders = request.fields().filter_map(|field| super::singular_message(&field));
    request.get_field_by_name(name).is_some() || holders.any(|holder| holder.get_field_by_name(name).is_some())
}

fn id_field<'a>(
    fields: &'a [FieldDescriptor],
    in_url: &[String],
    noun: &str,
    verbs: &Verbs,
) -> Option<&'a FieldDescriptor> {
    let words: Vec<_> = noun.split('_').collect();
    let forms = |stem: String| ["_id", "_name", "_uid", "_uuid", "_key", ""].map(|ending| format!("{stem}{ending}"));
    let shorter = (1..words.len()).flat_map(|start| forms(words[start..].join("_")));
    let candidates = forms(noun.to_owned()).into_iter().chain(BARE.map(str::to_owned)).chain(shorter);
    let mut named: Vec<_> =
        candidates.filter_map(|name| fields.iter().find(|field| alike(field.name(), &name))).collect();
    let in_delete = |field: &FieldDescriptor| verbs.delete.iter().all(|delete| takes(delete, field.name()));
    named.sort_by_key(|field| (in_url.last().is_none_or(|last| last != field.name()), !in_delete(field)));
    // A parent would be in Create too.
    let last = fields.iter().find(|field| in_url.last().map_or(fields.len() == 1, |last| last == field.name()));
    let unnamed = last.filter(|field| verbs.create.as_ref().is_some_and(|create| !takes(create, field.name())));
    named.first().copied().or(unnamed)
}

fn alike(one: &str, other: &str) -> bool {
    one.replace('_', "").eq_ignore_ascii_case(&other.replace('_', ""))
}

fn is_named_after(field: &str, noun: &str) -> bool {
    BARE.contains(&field) || alike(stem(field), noun)
}

fn stem(field: &str) -> &str {
    BARE.iter().find_map(|bare| field.strip_suffix(bare)?.strip_suffix('_')).unwrap_or(field)
}

fn own(message: &MessageDescriptor, field: &FieldDescriptor, noun: &str) -> Part {
    let usual = field.name();
    let bare: Vec<_> = match BARE.into_iter().find(|bare| usual == *bare || usual.ends_with(&format!("_{bare}"))) {
        Some(bare) => vec![bare],
        // As in `namespace`.
        None => vec!["name", "id"],
    };
    let forms = bare.iter().flat_map(|bare| [(*bare).to_owned(), format!("{noun}_{bare}")]);
    let candidates: Vec<_> = std::iter::once(usual.to_owned()).chain(forms).collect();
    let found = candidates.iter().find_map(|name| twins::find(message, noun, name, is_key));
    let held_as = found.as_ref().map_or(bare[0], |(_, field)| field.name());
    let sort = bare.iter().find(|bare| held_as.ends_with(**bare));
    let others = sort.into_iter().flat_map(|bare| [format!("{noun}_{bare}"), (*bare).to_owned()]);
    let names = [usual, held_as].map(str::to_owned).into_iter().chain(others).collect();
    // The resource may show at its top what a client gives in its spec.
    let in_spec = Some(format!("spec.{held_as}"))
        .filter(|path| schema::resolve(message, path).is_some_and(|along| !along[0].is_list() && is_key(&along[1])));
    let mut paths: Vec<_> = found.iter().map(|(path, _)| path.clone()).chain(in_spec).collect();
    paths.dedup();
    Part { names, paths, input: Input::Id, variable: noun.to_owned() }
}

fn parent(message: &MessageDescriptor, field: &FieldDescriptor, noun: &str) -> Part {
    let stem = stem(field.name()).to_snake_case();
    let variable = if stem == noun { format!("parent_{stem}") } else { stem };
    let paths = twins::find(message, noun, field.name(), is_key).into_iter().map(|(path, _)| path).collect();
    Part { names: vec![field.name().to_owned()], paths, input: Input::Variable(variable.clone()), variable }
}
