//! Builds a message of bounded size from random bytes.

use std::collections::HashMap;

use arbitrary::{Result, Unstructured};
use krmgen_definition::element_kind;
use krmgen_kind::fuzzer::Limit;
use prost_reflect::{DynamicMessage, Kind, Value};

use super::plan::{NodeId, Plan, Slot};
use super::scalars::{self, Wanted};
use super::well_known;

/// The most fields set at random in a message that is built around one field, and in any other.
const FIELDS_BESIDE_A_ROUTE: usize = 6;
const FIELDS: usize = 48;
const MAX_DEPTH: usize = 8;
const MAX_ELEMENTS: usize = 3;

/// A random message. The field at the end of `route`, if any, gets a value whose loss would show.
pub(super) fn message(plan: &Plan, route: &[usize], entropy: &[u8]) -> Result<DynamicMessage> {
    let budget = if route.is_empty() { FIELDS } else { FIELDS_BESIDE_A_ROUTE };
    Generator { plan, random: Unstructured::new(entropy), budget }.message(Plan::ROOT, route, 0)
}

struct Generator<'a> {
    plan: &'a Plan,
    random: Unstructured<'a>,
    budget: usize,
}

impl Generator<'_> {
    fn message(&mut self, node: NodeId, route: &[usize], depth: usize) -> Result<DynamicMessage> {
        let node = &self.plan.nodes[node];
        let mut message = DynamicMessage::new(node.message.clone());
        let attempts = if depth < MAX_DEPTH { self.random.int_in_range(0..=node.slots.len())? } else { 0 };
        for _ in 0..attempts {
            let Some(rest) = self.budget.checked_sub(1) else { break };
            self.budget = rest;
            let slot = self.random.choose(&node.slots)?;
            message.set_field(&slot.field, self.field(slot, None, depth)?);
        }
        // Last, so that no other arm of a oneof displaces it.
        if let Some((index, rest)) = route.split_first() {
            let slot = &node.slots[*index];
            message.set_field(&slot.field, self.field(slot, Some(rest), depth)?);
        }
        Ok(message)
    }

    /// `route` is the rest of the way, for a field that is on it.
    fn field(&mut self, slot: &Slot, route: Option<&[usize]>, depth: usize) -> Result<Value> {
        if !slot.field.is_list() && !slot.field.is_map() {
            return self.element(slot, route, depth);
        }
        let most = if slot.limits.contains(&Limit::AtMostOne) || self.budget == 0 { 1 } else { MAX_ELEMENTS };
        let length = self.random.int_in_range(1..=most)?;
        let elements = (1..=length).map(|number| self.element(slot, route.filter(|_| number == length), depth));
        let elements = elements.collect::<Result<Vec<_>>>()?;
        match slot.field.kind() {
            Kind::Message(entry) if slot.field.is_map() => {
                let kind = entry.map_entry_key_field().kind();
                let mut map = HashMap::new();
                for element in elements {
                    let key = scalars::value(&mut self.random, &kind, Wanted::ANYTHING)?;
                    map.extend(key.into_map_key().map(|key| (key, element)));
                }
                Ok(Value::Map(map))
            }
            _ => Ok(Value::List(elements)),
        }
    }

    fn element(&mut self, slot: &Slot, route: Option<&[usize]>, depth: usize) -> Result<Value> {
        let wanted = Wanted { limits: &slot.limits, telling: route.is_some() };
        match (slot.child, element_kind(&slot.field)) {
            (Some(child), _) => self.message(child, route.unwrap_or_default(), depth + 1).map(Value::Message),
            (None, Kind::Message(message)) if slot.limits.contains(&Limit::Presence) => {
                Ok(Value::Message(DynamicMessage::new(message)))
            }
            (None, Kind::Message(message)) => well_known::value(&mut self.random, message, wanted).map(Value::Message),
            (None, scalar) => scalars::value(&mut self.random, &scalar, wanted),
        }
    }
}
