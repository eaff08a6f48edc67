//! Reports where a message holds itself, since a CRD's schema cannot.

use std::collections::{BTreeMap, HashSet};

use krmgen_definition::ObjectId;
use prost_reflect::FieldDescriptor;

use super::Draft;
use crate::schema::Schema;
use crate::schema::paths::Json;
use crate::targets::Targets;

pub fn report_cycles(draft: &mut Draft<'_>, _: &Targets) {
    let schema = &draft.kind.schema;
    let mut search = Search { schema, open: Vec::new(), seen: HashSet::new(), cycles: BTreeMap::new() };
    search.visit(schema.spec);
    search.visit(schema.status);
    let package = format!("{}.", draft.kind.message.package_name());
    let short = |name: &str| name.strip_prefix(&package).unwrap_or(name).to_owned();
    let others = match search.cycles.len() {
        0 | 1 => String::new(),
        count => format!(" (one of {count} cycles, which `crd.strict` lists)"),
    };
    for (last, cycle) in search.cycles {
        let mut steps: Vec<_> = cycle.iter().map(|field| short(field.full_name())).collect();
        steps.extend(cycle.first().map(|first| short(first.parent_message().full_name())));
        let (cycle, last) = (steps.join(" → "), short(&last));
        let remedy = format!("give `{last}` one of `schemaless: true`, `type: json` (`itemType` in a list) or `omit`");
        if draft.settings.crd.strict {
            draft.fail(&["crd", "strict"], format!("a CRD cannot check a recursive message: {cycle}"), remedy);
        } else {
            let cause = format!("the CRD takes any object where a message recurs: {cycle}{others}");
            let keeper = if draft.is_reconciled() { "the controller still checks and maps" } else { "the types hold" };
            let remedy = format!("{keeper} it in full; to settle it, {remedy}");
            draft.warnings.push(draft.place(&["message"]).says(cause, remedy));
            return;
        }
    }
}

struct Search<'a> {
    schema: &'a Schema,
    /// The objects on the way here, each with the proto fields by which it was left.
    open: Vec<(ObjectId, &'a [FieldDescriptor])>,
    seen: HashSet<ObjectId>,
    /// By the full name of the field that closes it.
    cycles: BTreeMap<String, Vec<FieldDescriptor>>,
}

impl Search<'_> {
    fn visit(&mut self, id: ObjectId) {
        if let Some(start) = self.open.iter().position(|(open, _)| *open == id) {
            let steps = self.open[start..].iter().flat_map(|(_, steps)| *steps);
            let cycle: Vec<_> = steps.filter(|step| !step.parent_message().is_map_entry()).cloned().collect();
            self.cycles.extend(cycle.last().map(|last| (last.full_name().to_owned(), cycle.clone())));
        } else if self.seen.insert(id) {
            for field in &self.schema.objects[id].fields {
                if let Json::Object(inner) = field.json().element() {
                    self.open.push((id, field.mapping().map_or(&[], |mapping| &mapping.path)));
                    self.visit(inner);
                    self.open.pop();
                }
            }
        }
    }
}
