//! What a call to GetIamPolicy or SetIamPolicy says.

use std::sync::Arc;

use krmgen_definition::{Definition, Input, Method};
use prost_reflect::{DynamicMessage, MethodDescriptor, Value};
use tonic::Status;

use crate::request::invalid;
use crate::{contract, fields};

/// What one method does for the policies of one kind.
pub struct PolicyHandler {
    pub kind: String,
    pub policy: Definition,
    pub method: Method,
    pub descriptor: MethodDescriptor,
}

impl PolicyHandler {
    pub fn writes(&self) -> bool {
        self.method != self.policy.methods.get
    }

    /// The target's name, or only its id if the request has no more of it.
    fn target(&self, request: &DynamicMessage) -> Option<String> {
        let given = |input: &Input| fields::text(request, self.method.field_for(input)?);
        if self.method.field_for(&Input::Name).is_some() {
            return self.policy.identity.parse(&given(&Input::Name)?).ok().map(|name| name.to_string());
        }
        let whole = self.policy.identity.forms.iter().find_map(|form| {
            let input = |variable: &str| {
                if form.pattern.id_variable() == Some(variable) { Input::Id } else { Input::Variable(variable.into()) }
            };
            let values: Vec<_> =
                form.pattern.variables().map(|it| Some((it, given(&input(it))?))).collect::<Option<_>>()?;
            form.pattern
                .format(|variable| values.iter().find(|(it, _)| *it == variable).map(|(_, value)| value.as_str()))
                .ok()
        });
        whole.map(|name| name.to_string()).or_else(|| given(&Input::Id))
    }
}

pub struct PolicyRequest {
    pub handler: Arc<PolicyHandler>,
    pub target: String,
    /// The version that a read asks for.
    pub version: u32,
    /// Null for a read.
    pub policy: serde_json::Value,
    /// Proto names. Empty if there is none.
    pub mask: Vec<String>,
}

impl PolicyRequest {
    pub fn read(handlers: &[Arc<PolicyHandler>], request: &DynamicMessage) -> Result<Self, Status> {
        let (handler, target) = handlers
            .iter()
            .find_map(|it| Some((it, it.target(request)?)))
            .ok_or_else(|| invalid(&["resource"], "it is not the name of anything that has a policy"))?;
        contract::check_required(request, |_| false, |_| false)?;
        let body = handler.method.field_for(&Input::Body).and_then(|field| fields::get(request, field)?.as_message());
        if handler.writes() && body.is_none() {
            return Err(invalid(&["policy"], "a value is required"));
        }
        let versions =
            ["options.requested_policy_version", "options_requested_policy_version", "requested_policy_version"];
        let paths = fields::get(request, "update_mask.paths").and_then(Value::as_list).unwrap_or_default();
        Ok(Self {
            handler: handler.clone(),
            target,
            version: versions.iter().find_map(|path| fields::text(request, path)?.parse().ok()).unwrap_or(1),
            policy: body.map(fields::json).unwrap_or_default(),
            mask: paths.iter().filter_map(Value::as_str).map(str::to_owned).collect(),
        })
    }
}
