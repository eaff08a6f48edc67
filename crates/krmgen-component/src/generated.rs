//! The wrapper of every kind that krmgen generates a controller for.

use krmgen_kind::health::{self, Category, Health};
use krmgen_kind::json::Json;
use krmgen_kind::prost_reflect::DescriptorPool;
use krmgen_kind::{Kind, Scope};
use kube::core::ObjectMeta;
use serde::Deserialize;
use serde::de::Error as _;
use serde_json::{Value, json};

use crate::assessment::Words;
use crate::object::manifest;
use crate::resource::Behaviour;
use crate::{Assessment, Object, ObjectType, Resource, Suspension};

/// An object of a generated kind. `Spec` and `Status` are the structs in the kind's `types` module, or JSON values.
#[derive(Clone, Debug)]
pub struct Generated<Spec, Status = Value> {
    object_type: ObjectType,
    category: Category,
    /// Its name, namespace, labels and annotations.
    pub metadata: ObjectMeta,
    /// The kind's generated spec type.
    pub spec: Spec,
    /// It is never applied.
    pub status: Option<Status>,
    /// The typed status lacks the conditions.
    whole_status: Value,
}

impl<Spec, Status> Generated<Spec, Status>
where
    Spec: Json + Clone + Send + Sync + 'static,
    Status: Json + Clone + Send + Sync + 'static,
{
    /// `kind` is the `KIND` of the kind's module.
    pub fn new(kind: &dyn Kind, metadata: ObjectMeta, spec: Spec) -> Self {
        let (names, definition) = (kind.names(), serde_json::from_str::<Value>(kind.definition()).unwrap_or_default());
        let mut object_type =
            ObjectType::namespaced(&format!("{}/{}", names.group, names.version), names.kind, names.plural);
        object_type.namespaced = definition["clusterScoped"] != true;
        let category = Category::deserialize(&definition["health"]["category"]).unwrap_or_default();
        Self { object_type, category, metadata, spec, status: None, whole_status: Value::Null }
    }

    /// Makes a resource of it, in the kind's own category. Suspension keeps it.
    pub fn wrap(self) -> Resource<Self> {
        let behaviour = Behaviour {
            health: |object: &Self| assess(object.category, object.metadata.generation, &object.whole_status),
            overdue: |_| None,
        };
        let category = self.category;
        let mut resource = Resource::new(self, category, behaviour, Suspension::keep());
        resource.typed.has_failed = |object| reports_task_failure(&object.whole_status);
        resource
    }
}

impl<Spec, Status> Object for Generated<Spec, Status>
where
    Spec: Json + Clone + Send + Sync + 'static,
    Status: Json + Clone + Send + Sync + 'static,
{
    fn object_type(&self) -> ObjectType {
        self.object_type.clone()
    }

    fn object_meta(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn object_meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }

    fn to_json(&self) -> serde_json::Result<Value> {
        manifest(self, json!({"spec": self.spec.write()}))
    }

    fn read_like(&self, json: &Value) -> serde_json::Result<Self> {
        Ok(Self {
            object_type: self.object_type(),
            category: self.category,
            metadata: ObjectMeta::deserialize(&json["metadata"])?,
            spec: read("spec", json.get("spec").unwrap_or(&json!({})))?,
            status: json.get("status").map(|status| read("status", status)).transpose()?,
            whole_status: json["status"].clone(),
        })
    }
}

fn read<T: Json>(part: &str, json: &Value) -> serde_json::Result<T> {
    let mut value = None;
    // Only mapping to a proto needs descriptors.
    let mistakes = Scope::run(&DescriptorPool::new(), part, &mut |scope| value = Some(T::read(scope, json))).err();
    value.filter(|_| mistakes.is_none()).ok_or_else(|| {
        serde_json::Error::custom(mistakes.iter().flatten().map(ToString::to_string).collect::<Vec<_>>().join("; "))
    })
}

/// Whether the task itself has failed. A call that the service refused counts as `TaskFailing` too, but ends nothing.
fn reports_task_failure(status: &Value) -> bool {
    let mut conditions = status["conditions"].as_array().into_iter().flatten();
    conditions.any(|it| it["type"] == health::CONDITION && it["reason"] == Health::TaskFailing.to_string())
}

/// The worse of what `Ready` says of the spec, and what `Healthy` says of the resource.
fn assess(category: Category, generation: Option<i64>, status: &Value) -> Assessment<Health> {
    let words = Words::of(category);
    let is_edited = status["externalRef"].is_string() && generation > Some(1);
    let changing = if is_edited && words.pending == Health::Creating { Health::Updating } else { words.pending };
    let condition = |name: &str| status["conditions"].as_array()?.iter().find(|condition| condition["type"] == name);
    let saying = |health, condition: &Value| {
        let message = condition["message"].as_str().unwrap_or_default().to_owned();
        Assessment { health, message }
    };

    let Some(ready) = condition("Ready").filter(|_| status["observedGeneration"].as_i64() >= generation) else {
        return Assessment { health: changing, message: "its controller has not seen the latest spec".to_owned() };
    };
    let reported = condition(health::CONDITION).map(|healthy| {
        // A newer controller may have a word that this library lacks.
        let guess = if healthy["status"] == "True" { words.converged } else { words.pending };
        saying(healthy["reason"].as_str().and_then(Health::parse).unwrap_or(guess), healthy)
    });
    if ready["status"] == "True" {
        return reported.unwrap_or_else(|| words.converged.into());
    }
    let is_waiting = matches!(ready["reason"].as_str(), Some("Updating" | "DependencyNotFound" | "DependencyNotReady"));
    let unapplied = saying(if is_waiting { changing } else { words.failing }, ready);
    reported.filter(|reported| reported.health > unapplied.health).unwrap_or(unapplied)
}

#[cfg(test)]
mod tests {
    use krmgen_kind::fuzzer::Fuzzer;
    use krmgen_kind::{Mapper, Names, Part};

    use super::*;

    #[test]
    fn a_refused_call_is_not_the_end_of_a_task() {
        let refused = json!({"conditions": [{"type": "Ready", "status": "False", "reason": "UpdateFailed"}]});
        assert_eq!(assess(Category::Task, None, &refused).health, Health::TaskFailing);
        assert!(!reports_task_failure(&refused));
        assert!(reports_task_failure(&json!({"conditions": [{"type": "Healthy", "reason": "TaskFailing"}]})));
    }

    struct Defined(&'static str);

    impl Kind for Defined {
        fn names(&self) -> Names {
            Names { group: "example.com", version: "v1", kind: "Print", plural: "prints" }
        }
        fn definition(&self) -> &'static str {
            self.0
        }
        fn descriptors(&self) -> &'static [u8] {
            &[]
        }
        fn mapper(&self, _: Part) -> &dyn Mapper {
            unreachable!("a wrapper maps nothing")
        }
        fn fuzzer(&self) -> Fuzzer {
            Fuzzer::new()
        }
    }

    #[test]
    fn scope_and_category_come_from_the_definition() {
        let new = |definition| {
            let object = Generated::<Value>::new(&Defined(definition), ObjectMeta::default(), json!({}));
            (object.object_type().namespaced, object.clone().wrap().assess(&object).health)
        };
        assert_eq!(new("{}"), (true, Health::Creating));
        assert_eq!(new(r#"{"clusterScoped": true, "health": {"category": "task"}}"#), (false, Health::TaskPending));
    }

    fn health(category: Category, generation: i64, ready: &str, healthy: Option<(&str, &str)>) -> Health {
        let truth = if ready == "UpToDate" { "True" } else { "False" };
        let mut conditions = vec![json!({"type": "Ready", "status": truth, "reason": ready})];
        conditions.extend(healthy.map(|(truth, reason)| json!({"type": "Healthy", "status": truth, "reason": reason})));
        let status = json!({"conditions": conditions, "observedGeneration": generation.min(2), "externalRef": "a/b"});
        assess(category, Some(generation), &status).health
    }

    #[test]
    fn with_ready_alone_its_reason_decides() {
        assert_eq!(assess(Category::Static, Some(1), &Value::Null).health, Health::Creating);
        assert_eq!(health(Category::Static, 1, "UpToDate", None), Health::Healthy);
        assert_eq!(health(Category::Static, 1, "DependencyNotReady", None), Health::Creating);
        assert_eq!(health(Category::Static, 2, "Updating", None), Health::Updating);
        assert_eq!(health(Category::Static, 2, "UpdateFailed", None), Health::Failing);
        assert_eq!(health(Category::Task, 2, "Updating", None), Health::TaskPending);
        assert_eq!(health(Category::Integration, 1, "ManagementConflict", None), Health::OperationFailing);
    }

    #[test]
    fn conditions_of_an_earlier_generation_are_not_believed() {
        assert_eq!(health(Category::Workload, 3, "UpToDate", Some(("True", "Healthy"))), Health::Updating);
    }

    #[test]
    fn with_both_conditions_the_worse_decides() {
        assert_eq!(health(Category::Workload, 1, "UpToDate", Some(("False", "Creating"))), Health::Creating);
        assert_eq!(health(Category::Task, 1, "UpToDate", Some(("False", "TaskRunning"))), Health::TaskRunning);
        assert_eq!(health(Category::Task, 1, "UpToDate", Some(("True", "Completed"))), Health::Completed);
        assert_eq!(health(Category::Workload, 2, "UpdateFailed", Some(("True", "Healthy"))), Health::Failing);
        assert_eq!(health(Category::Workload, 2, "Updating", Some(("False", "Down"))), Health::Down);
        assert_eq!(health(Category::Workload, 1, "UpToDate", Some(("False", "Unheard"))), Health::Creating);
    }
}
