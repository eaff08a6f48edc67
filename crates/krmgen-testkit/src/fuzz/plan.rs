//! The fields that belong to one half of a kind. It is a graph, since messages are shared and may be recursive.

use std::collections::{HashMap, VecDeque};

use krmgen_definition::element_kind;
use krmgen_kind::Part;
use krmgen_kind::fuzzer::{Limit, Role};
use prost_reflect::{FieldDescriptor, Kind, MessageDescriptor};

use super::declarations::Declarations;
use super::{child_path, well_known};

/// An index into [`Plan::nodes`].
pub(super) type NodeId = usize;

/// The way to one field: the index of a slot in each node, from the root.
pub(super) type Route = Vec<usize>;

pub(super) struct Plan {
    pub(super) nodes: Vec<Node>,
}

/// A message, in the places where the same declarations apply to it.
pub(super) struct Node {
    pub(super) message: MessageDescriptor,
    pub(super) slots: Vec<Slot>,
}

/// A field that may be set.
pub(super) struct Slot {
    pub(super) field: FieldDescriptor,
    pub(super) limits: Vec<Limit>,
    /// None for a scalar, a well-known type and a message that is only ever empty.
    pub(super) child: Option<NodeId>,
    /// False for a message that is merely on the way to other fields.
    has_role: bool,
}

impl Plan {
    pub(super) const ROOT: NodeId = 0;

    pub(super) fn new(resource: &MessageDescriptor, declarations: &Declarations, part: Part) -> Self {
        let mut builder = Builder { declarations, part, nodes: Vec::new(), known: HashMap::new() };
        builder.node(resource, &Place { path: Some(String::new()), ..Place::default() });
        let mut plan = Self { nodes: builder.nodes };
        plan.drop_dead_ends();
        plan
    }

    /// The shortest route to each slot.
    pub(super) fn routes(&self) -> Vec<Route> {
        let mut routes = Vec::new();
        let mut seen = vec![false; self.nodes.len()];
        let mut queue = VecDeque::from([(Self::ROOT, Route::new())]);
        while let Some((node, way)) = queue.pop_front() {
            if std::mem::replace(&mut seen[node], true) {
                continue;
            }
            for (index, slot) in self.nodes[node].slots.iter().enumerate() {
                let route = [way.as_slice(), &[index]].concat();
                queue.extend(slot.child.map(|child| (child, route.clone())));
                routes.push(route);
            }
        }
        routes
    }

    /// Whether all that the field says is that it is set.
    pub(super) fn is_presence(&self, field: &FieldDescriptor) -> bool {
        let nodes = self.nodes.iter().filter(|node| node.message == *field.parent_message());
        nodes.flat_map(|node| &node.slots).any(|slot| slot.field == *field && slot.limits.contains(&Limit::Presence))
    }

    fn drop_dead_ends(&mut self) {
        let mut live = vec![false; self.nodes.len()];
        let leads_on = |slot: &Slot, live: &[bool]| slot.has_role || slot.child.is_some_and(|child| live[child]);
        loop {
            let next: Vec<_> = self.nodes.iter().map(|node| node.slots.iter().any(|s| leads_on(s, &live))).collect();
            if next == live {
                break;
            }
            live = next;
        }
        for node in &mut self.nodes {
            node.slots.retain(|slot| leads_on(slot, &live));
        }
    }
}

/// All that decides which declarations apply to the fields of a message.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Place {
    /// None once no declared path lies beneath, which is what keeps the graph finite.
    path: Option<String>,
    in_spec: bool,
    in_status: bool,
    /// Inside a message that is shown whole, as its proto JSON.
    proto_json: bool,
}

struct Builder<'a> {
    declarations: &'a Declarations,
    part: Part,
    nodes: Vec<Node>,
    known: HashMap<(String, Place), NodeId>,
}

impl Builder<'_> {
    fn node(&mut self, message: &MessageDescriptor, place: &Place) -> NodeId {
        let fresh = self.nodes.len();
        let id = *self.known.entry((message.full_name().to_owned(), place.clone())).or_insert(fresh);
        if id == fresh {
            self.nodes.push(Node { message: message.clone(), slots: Vec::new() });
            self.nodes[id].slots = message.fields().filter_map(|field| self.slot(field, place)).collect();
        }
        id
    }

    fn slot(&mut self, field: FieldDescriptor, parent: &Place) -> Option<Slot> {
        let path = parent.path.as_deref().map(|parent| child_path(parent, field.name()));
        let mut place = parent.clone();
        let mut limits = vec![Limit::ProtoJson];
        if !parent.proto_json {
            if let Some(roles) = self.declarations.roles(path.as_deref(), &field) {
                (place.in_spec, place.in_status) = (roles.contains(&Role::Spec), roles.contains(&Role::Status));
            }
            limits = self.declarations.limits(path.as_deref(), &field).to_vec();
        }
        place.proto_json = limits.contains(&Limit::ProtoJson);
        place.path = path.filter(|path| self.declarations.any_beneath(path));

        let (role, has_role) = match self.part {
            Part::Spec => (Role::Spec, place.in_spec),
            Part::Status => (Role::Status, place.in_status),
        };
        // Status fields may lie anywhere in the spec's messages. Elsewhere, only a declared path leads in.
        let leads_in = place.in_spec || place.path.as_ref().is_some_and(|p| self.declarations.role_beneath(p, role));
        let child = match element_kind(&field) {
            _ if !has_role && !leads_in => return None,
            // Proto JSON has no form for an `Any` of a type that it does not know.
            Kind::Message(message) if place.proto_json && message.full_name() == "google.protobuf.Any" => return None,
            Kind::Message(message) if !well_known::is_special(&message) && !limits.contains(&Limit::Presence) => {
                Some(self.node(&message, &place))
            }
            _ => None,
        };
        Some(Slot { field, limits, child, has_role })
    }
}
