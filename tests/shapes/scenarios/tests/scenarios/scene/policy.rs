//! The village's policies, as lines such as `viewer user:ada@example.com`.

use krmgen_mock::Mock;
use serde_json::{Value, json};

pub const PROJECT: &str = "projects/acme";
pub const HALL: &str = "projects/acme/halls/old";

/// A spec whose `resourceRef` is the project.
pub fn on_project(mut spec: Value) -> Value {
    spec["resourceRef"] = json!({"kind": "Project", "external": "acme"});
    spec
}

/// The spec of an `IAMPolicyMember` on the project.
pub fn grant(role: &str, user: &str) -> Value {
    on_project(json!({"role": format!("roles/{role}"), "member": format!("user:{user}@example.com")}))
}

pub trait Policies {
    /// Each grant as `role user`, with the title of its condition after it, in order.
    fn grants(&self, target: &str) -> Vec<String>;
    /// Grants a role on the project, as someone else might.
    fn grant(&self, role: &str, user: &str);
}

impl Policies for Mock {
    fn grants(&self, target: &str) -> Vec<String> {
        let (policy, mut lines) = (self.policy(target).unwrap_or_default(), Vec::new());
        for binding in policy["bindings"].as_array().into_iter().flatten() {
            for member in binding["members"].as_array().unwrap() {
                let words = [&binding["role"], member, &binding["condition"]["title"]].map(Value::as_str);
                let line = words.into_iter().flatten().collect::<Vec<_>>().join(" ");
                lines.push(line.replace("roles/", "").replace("user:", "").replace("@example.com", ""));
            }
        }
        lines.sort();
        lines
    }

    fn grant(&self, role: &str, user: &str) {
        self.edit_policy("Project", PROJECT, |policy| {
            let new = json!({"role": format!("roles/{role}"), "members": [format!("user:{user}@example.com")]});
            policy["bindings"] = policy["bindings"].as_array().into_iter().flatten().cloned().chain([new]).collect();
        });
    }
}
