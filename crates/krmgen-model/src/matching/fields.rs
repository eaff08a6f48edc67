//! Pairs the fields of the CRD with those of the message: the likest first, and each guess is noted.

use std::collections::HashSet;

use krmgen_definition::Container;
use prost_reflect::{FieldDescriptor, MessageDescriptor};
use serde_json::{Map, Value};

use super::fit::{self, Fit};
use super::foreign::{Node, Properties, Property};
use super::likeness::{self, SAME_WORDS, SURE, Score, plain};
use crate::Kind;
use crate::protos::{Comments, annotations};
use crate::resource::is_string;
use crate::schema::{JsonType, dotted, nested_message};

/// How far below its place in the CRD a field is looked for.
const DEEPEST_HOIST: usize = 3;

/// A field of the CRD, and the proto field that it stands for.
#[derive(Clone, Debug)]
pub struct Pair {
    /// The names from `spec` or `status`.
    pub krm: Vec<String>,
    /// The fields from the resource.
    pub proto: Vec<FieldDescriptor>,
    /// Whether it is not simply where its parent's pair puts it.
    pub is_moved: bool,
    pub node: Node,
    pub element: Option<Node>,
    pub default: Option<Value>,
    pub is_base64: bool,
    pub settings: Map<String, Value>,
    pub score: Score,
}

pub struct Pairing<'a> {
    pub kind: &'a Kind,
    pub comments: &'a Comments,
    pub in_spec: bool,
    pub pairs: Vec<Pair>,
}

/// An object of the CRD, and the message that it shows.
#[derive(Clone)]
pub struct Level {
    pub krm: Vec<String>,
    pub proto: Vec<FieldDescriptor>,
    pub message: MessageDescriptor,
    /// Whether the object only groups fields of the message.
    pub is_group: bool,
}

impl Pairing<'_> {
    pub fn pair(&mut self, properties: &Properties, level: &Level) {
        let paths = reachable(&level.message, DEEPEST_HOIST);
        let mut candidates = Vec::new();
        for (name, property) in properties {
            let scored = paths.iter().map(|path| (self.score(name, property, path, level), name, path));
            candidates.extend(scored.filter(|(score, ..)| *score > 0));
        }
        candidates.sort_by_cached_key(|(score, name, path)| {
            let bends =
                path.last().and_then(|field| fit::fit(&properties[*name].node, field)).map(|fit| fit.settings.len());
            (std::cmp::Reverse(*score), path.len(), bends)
        });

        let mut placed = HashSet::new();
        // Sure pairs and all beneath them go first, so that a guess cannot take what is theirs.
        for (score, name, path) in candidates {
            let property = &properties[name];
            let proto = [&level.proto[..], path].concat();
            let taken = self.pairs.iter().find(|pair| pair.proto == proto);
            // A second field may stand for the same one only if it is plainly another form of it.
            let is_twin = taken.is_none_or(|other| {
                score >= SAME_WORDS && !(level.is_group && self.in_spec) || is_flag(other) && path.len() == 1
            });
            if !is_twin || placed.contains(name) || score < SURE && self.is_a_group(&property.node, level) {
                continue;
            }
            if let Some(fit) = path.last().and_then(|field| fit::fit(&property.node, field)) {
                placed.insert(name);
                let (krm, node, default) = (
                    [&level.krm[..], std::slice::from_ref(name)].concat(),
                    property.node.clone(),
                    property.default.clone(),
                );
                let is_moved = level.is_group || path.len() > 1;
                let (is_base64, element, settings) = (property.is_base64, None, Map::new());
                self.add(Pair { krm, proto, is_moved, node, element, default, is_base64, settings, score }, fit);
            }
        }
        for (name, property) in properties.iter().filter(|(name, _)| !placed.contains(name)) {
            let krm = [&level.krm[..], std::slice::from_ref(name)].concat();
            match &property.node {
                Node::Scalar(JsonType::Boolean) if name == "enabled" && properties.len() == 1 => {
                    self.switch(krm, level);
                }
                Node::Object(inner) if !self.choice(inner, &krm, level) => {
                    self.pair(inner, &Level { krm, is_group: true, ..level.clone() });
                }
                Node::BasicAuth => self.basic_auth(krm, level),
                _ => {}
            }
        }
    }

    fn add(&mut self, mut pair: Pair, fit: Fit<'_>) {
        (pair.settings, pair.element) = (fit.settings, fit.element.cloned());
        // A singular message keeps its other fields when the one that is shown moves out of it.
        let holder = pair.proto.last().filter(|field| !field.is_list() && !field.is_map()).and_then(nested_message);
        let inner = holder
            .zip(pair.settings.get("unwrap").and_then(Value::as_str))
            .filter(|(message, _)| message.fields().len() > 1);
        if let Some(inner) = inner.and_then(|(message, name)| message.get_field_by_name(name)) {
            pair.settings.remove("unwrap");
            pair.proto.push(inner);
            pair.is_moved = true;
        }
        let level = fit.inside.as_ref().map(|(_, message)| Level {
            krm: pair.krm.clone(),
            proto: pair.proto.clone(),
            message: message.clone(),
            is_group: false,
        });
        self.pairs.push(pair);
        if let Some(((properties, _), level)) = fit.inside.zip(level) {
            self.pair(&properties, &level);
        }
    }

    /// Whether most fields of an object are fields of the level's own message that nothing stands for yet.
    fn is_a_group(&self, node: &Node, level: &Level) -> bool {
        let Node::Object(properties) = node else { return false };
        let is_free = |field: &FieldDescriptor| {
            !self.pairs.iter().any(|pair| pair.proto.split_last() == Some((field, &level.proto)))
        };
        let own = properties
            .keys()
            .filter(|name| level.message.fields().any(|f| plain(f.name()) == plain(name) && is_free(&f)));
        2 * own.count() > properties.len()
    }

    fn score(&self, name: &str, property: &Property, path: &[FieldDescriptor], level: &Level) -> Score {
        let (Some((field, through)), node) = (path.split_last(), &property.node) else { return 0 };
        let is_reference = *node.innermost() == Node::Reference;
        let by_name = likeness::of_names(name, field.name(), is_reference);
        let holds_name = level.proto.is_empty() && self.kind.definition.identity.fields.contains_key(&dotted(path));
        if by_name >= SURE && through.is_empty() {
            return by_name;
        }
        if holds_name {
            return if name == "selfLink" && !self.in_spec { 84 } else { 0 };
        }
        // A guess may not change a type, nor pair an input with an output.
        let is_natural = fit::fit(node, field).is_some_and(|fit| fit.settings.is_empty() || is_reference);
        let is_output = path.iter().any(|step| self.kind.definition.rules.of("", step).output_only);
        if !is_natural || self.in_spec && is_output {
            return 0;
        }
        let score = if through.is_empty() {
            let is_parent = is_reference && level.proto.is_empty() && field.name() == "parent" && is_container(name);
            let by_text = likeness::of_texts(&property.description, &self.comments.of_field(field));
            by_name.max(self.by_content(name, node, field)).max(by_text).max(SAME_WORDS * usize::from(is_parent))
        } else {
            let whole = likeness::of_names(name, &dotted(path).replace('.', "_"), is_reference);
            let best = by_name.max(whole);
            // A flattened name may leave out words of the message's, but not of the field's own.
            let is_flattened = whole > 50 && plain(name).ends_with(&plain(field.name())) && by_name < likeness::LIKELY;
            if best >= likeness::LIKELY { best - 25 - through.len() } else { 44 * usize::from(is_flattened) }
        };
        // In a status, what the service sets is the likelier.
        score.saturating_sub(usize::from(!self.in_spec && !is_output))
    }

    /// What speaks for a pair besides its names: the fields inside, or what a reference is said to point at.
    fn by_content(&self, name: &str, node: &Node, field: &FieldDescriptor) -> Score {
        match (node.innermost(), nested_message(field)) {
            (Node::Object(properties), Some(message)) if !properties.is_empty() => {
                let has =
                    |name: &&String| message.fields().any(|inner| likeness::of_names(name, inner.name(), true) >= SURE);
                let share = 100 * properties.keys().filter(has).count() / properties.len();
                if share >= 60 { 40 + share / 5 } else { 0 }
            }
            (Node::Reference, None) => {
                let noun = likeness::words(name).pop().unwrap_or_else(|| "?".to_owned());
                let declared = annotations::reference_type(field).is_some_and(|to| plain(&to).ends_with(&noun));
                let comment = self.comments.of_field(field).to_lowercase();
                match () {
                    () if declared => 55,
                    () if comment.contains(&format!("{}/", crate::naming::plural(&noun))) => 40,
                    () if comment.contains(&noun)
                        && field.name() != "description"
                        && field.name() != "display_name" =>
                    {
                        20
                    }
                    () => 0,
                }
            }
            _ => 0,
        }
    }

    /// Pairs an object of alternative references, or one that only boxes a value, with the field that it is named like.
    fn choice(&mut self, options: &Properties, krm: &[String], level: &Level) -> bool {
        let named = |field: &FieldDescriptor| {
            krm.last().is_some_and(|name| likeness::of_names(name, field.name(), true) >= SURE)
        };
        let takes = |field: &FieldDescriptor| {
            options.values().all(|option| fit::fit(&option.node, field).is_some_and(|fit| fit.settings.is_empty()))
        };
        let field =
            level.message.fields().find(|field| nested_message(field).is_none() && named(field) && takes(field));
        let is_choice = options.len() == 1
            || options.values().all(|option| option.node == Node::Reference)
            // The fields of what is itself called a reference go together.
            || fit::is_choice(&Node::Object(options.clone())) && !krm.last().is_some_and(|name| name.ends_with("Ref"));
        let Some(field) = field.filter(|_| is_choice && !options.is_empty()) else { return false };
        for (name, option) in options {
            self.pairs.push(Pair {
                krm: [krm, std::slice::from_ref(name)].concat(),
                proto: [&level.proto[..], std::slice::from_ref(&field)].concat(),
                is_moved: true,
                node: option.node.clone(),
                element: Some(option.node.clone()),
                default: None,
                is_base64: option.is_base64,
                settings: Map::new(),
                score: 60,
            });
        }
        true
    }

    /// `{enabled: true}` for a message that is on by being there.
    fn switch(&mut self, krm: Vec<String>, level: &Level) {
        let is_singular = |pair: &&mut Pair| pair.proto.last().is_some_and(|field| !field.is_list() && !field.is_map());
        if let Some(pair) = self.pairs.iter_mut().filter(is_singular).find(|pair| pair.krm == level.krm && self.in_spec)
        {
            (pair.krm, pair.is_moved, pair.score) = (krm, true, 60);
            (pair.node, pair.element) = (Node::Scalar(JsonType::Boolean), None);
            pair.settings.insert("type".to_owned(), "boolean".into());
        }
    }

    fn basic_auth(&mut self, krm: Vec<String>, level: &Level) {
        let find =
            |names: &[&str]| names.iter().find_map(|name| level.message.get_field_by_name(name)).filter(is_string);
        let (Some(password), false) = (find(&["password"]), level.is_group) else { return };
        let mut auth = Map::from_iter([("name".to_owned(), krm.last().cloned().into())]);
        auth.extend(find(&["username", "user"]).map(|field| ("username".to_owned(), field.name().into())));
        self.pairs.push(Pair {
            krm,
            proto: [&level.proto[..], &[password]].concat(),
            is_moved: false,
            node: Node::BasicAuth,
            element: None,
            default: None,
            is_base64: false,
            settings: Map::from_iter([("basicAuth".to_owned(), auth.into())]),
            score: SURE,
        });
    }
}

/// The paths to the fields of `message`, and to those in its singular messages.
fn reachable(message: &MessageDescriptor, depth: usize) -> Vec<Vec<FieldDescriptor>> {
    let mut paths = Vec::new();
    for field in message.fields() {
        if let Some(inner) = nested_message(&field).filter(|_| depth > 1 && !field.is_list() && !field.is_map()) {
            paths.extend(reachable(&inner, depth - 1).into_iter().map(|rest| [vec![field.clone()], rest].concat()));
        }
        paths.push(vec![field]);
    }
    paths
}

/// Whether a reference is named after a project, a folder or the like.
fn is_container(name: &str) -> bool {
    Container::ALL.iter().any(|container| plain(container.singular()) == plain(likeness::without_ref(name)))
}

/// Whether a boolean stands for a whole message.
pub fn is_flag(pair: &Pair) -> bool {
    pair.node == Node::Scalar(JsonType::Boolean) && pair.proto.last().and_then(nested_message).is_some()
}
