//! The methods of a collection's own service that change single fields: `SetLabels`, `Resize`, `AddX` and `RemoveX`.

use heck::ToSnakeCase;
use krmgen_definition::Input;
use prost_reflect::{FieldDescriptor, Kind, MethodDescriptor};

use super::requests::{self, Inputs, Purpose, same_type};
use super::{Resource, is_unary};

const SETTING_VERBS: [&str; 4] = ["Set", "Resize", "Expand", "Update"];

/// A method that changes some top-level fields.
pub struct Setter {
    pub method: MethodDescriptor,
    /// What its request takes of the resource.
    pub inputs: Inputs,
}

impl Setter {
    /// The fields of the resource that it takes, tokens included.
    pub fn fields(&self) -> impl Iterator<Item = &String> {
        self.inputs.values().filter_map(|input| match input {
            Input::Field(field) | Input::Added(field) | Input::Removed(field) => Some(field),
            _ => None,
        })
    }
}

/// A method counts only if each field of its request is understood. Removing comes before adding, since a list may
/// have room for only one.
pub fn infer(resource: &Resource) -> Vec<Setter> {
    let Some(get) = resource.get.as_ref().filter(|_| resource.has_own_service()) else { return Vec::new() };
    let methods: Vec<_> = get.parent_service().methods().filter(is_unary).collect();
    let mut setters = Vec::new();
    for method in &methods {
        if let Some(noun) = SETTING_VERBS.iter().find_map(|verb| method.name().strip_prefix(verb)) {
            setters.extend(setter(resource, method, &noun.to_snake_case()));
        }
        let opposite = |noun| methods.iter().find(|other| other.name().strip_prefix("Add") == Some(noun));
        if let Some(add) = method.name().strip_prefix("Remove").and_then(opposite) {
            let pair = member_edit(resource, method, Input::Removed).zip(member_edit(resource, add, Input::Added));
            setters.extend(pair.into_iter().flat_map(<[Setter; 2]>::from));
        }
    }
    setters
}

/// The fields of the request that say neither which resource is meant nor how the call is made.
fn payload(resource: &Resource, method: &MethodDescriptor) -> Vec<FieldDescriptor> {
    let known = requests::infer(resource, method, Purpose::Delete);
    method.input().fields().filter(|field| !known.contains_key(field.name())).collect()
}

fn setter(resource: &Resource, method: &MethodDescriptor, noun: &str) -> Option<Setter> {
    let [given] = &payload(resource, method)[..] else { return None };
    let own = |name: &str, like: &FieldDescriptor| {
        let field = resource.message.get_field_by_name(name).filter(|own| same_type(own, like))?;
        (Some(&field) != resource.name_field().as_ref()).then(|| Input::Field(name.to_owned()))
    };
    let inputs = match given.kind() {
        Kind::Message(held) if held == resource.message => return None,
        Kind::Message(held) => {
            if let [whole] = &resource.message.fields().filter(|own| same_type(own, given)).collect::<Vec<_>>()[..] {
                Inputs::from([(given.name().to_owned(), Input::Field(whole.name().to_owned()))])
            } else {
                // One request message may serve several setters, so the method's name says more than the field's.
                let named = |inner: &FieldDescriptor| own(noun, inner).filter(|_| held.fields().len() == 1);
                let input = |inner: FieldDescriptor| {
                    let path = format!("{}.{}", given.name(), inner.name());
                    Some((path, named(&inner).or_else(|| own(inner.name(), &inner))?))
                };
                held.fields().map(input).collect::<Option<_>>()?
            }
        }
        _ => Inputs::from([(given.name().to_owned(), own(given.name(), given)?)]),
    };
    Some(Setter { method: method.clone(), inputs })
}

/// A method that takes nothing but a list of strings, bare or each in a message, under the name of one of ours.
fn member_edit(resource: &Resource, method: &MethodDescriptor, input: fn(String) -> Input) -> Option<Setter> {
    let [given] = &payload(resource, method)[..] else { return None };
    let only_field = |field: &FieldDescriptor| {
        let held = field.kind().as_message().filter(|held| held.fields().len() == 1)?.clone();
        held.fields().next()
    };
    let list = only_field(given).filter(FieldDescriptor::is_list)?;
    let own =
        resource.message.get_field_by_name(list.name()).filter(|own| own.is_list() && own.kind() == Kind::String)?;
    let fits = only_field(&list).as_ref().unwrap_or(&list).kind() == Kind::String;
    let inputs = Inputs::from([(format!("{}.{}", given.name(), list.name()), input(own.name().to_owned()))]);
    fits.then(|| Setter { method: method.clone(), inputs })
}
