//! How a stored resource looks in a reply.

use krmgen_definition::Input;
use krmgen_kind::ResourceName;
use prost_reflect::{DynamicMessage, Value};

use super::Kind;
use crate::{Switches, fields, project_number};

impl Kind {
    pub fn view(&self, stored: &DynamicMessage, name: &ResourceName, switches: Switches) -> DynamicMessage {
        let mut message = stored.clone();
        self.strip(&mut message, |rules| rules.unreadable || rules.added);
        if switches.reorder_lists {
            self.rearrange_sets(&mut message, <[Value]>::reverse);
        }
        if let Some(project) = Self::project(name).filter(|_| switches.project_numbers) {
            self.respell_project(&mut message, project, &project_number(project));
        }
        message
    }

    /// The project that a name lies in.
    pub fn project(name: &ResourceName) -> Option<&str> {
        name.as_str().strip_prefix("projects/")?.split('/').next()
    }

    /// Changes the spelling of one project, in the resource's name and in the names that it refers to.
    pub fn respell_project(&self, message: &mut DynamicMessage, from: &str, to: &str) {
        fields::walk(message, "", &mut |message, field, path| {
            let own = matches!(self.definition.identity.fields.get(path), Some(Input::Name | Input::Parent));
            if (own || self.rules(path, field).resource_name) && message.has_field(field) {
                for name in fields::elements(message.get_field_mut(field)).into_iter().filter_map(Value::as_string_mut)
                {
                    let mut segments: Vec<_> = name.split('/').collect();
                    if let Some(index) = segments.windows(2).position(|pair| pair == ["projects", from]) {
                        segments[index + 1] = to;
                        *name = segments.join("/");
                    }
                }
            }
            true
        });
    }

    pub(super) fn rearrange_sets(&self, message: &mut DynamicMessage, rearrange: fn(&mut [Value])) {
        fields::walk(message, "", &mut |message, field, path| {
            if self.rules(path, field).unordered
                && message.has_field(field)
                && let Value::List(set) = message.get_field_mut(field)
            {
                rearrange(set);
            }
            true
        });
    }
}
