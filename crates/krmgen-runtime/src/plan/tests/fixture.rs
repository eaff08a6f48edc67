//! The kind `Widget`, and one object of it with its resource.

use std::path::Path;
use std::sync::{Arc, LazyLock};
use std::time::SystemTime;

use krmgen_definition::{Definition, Field, Layout, Shape, Source};
use krmgen_kind::fuzzer::Fuzzer;
use krmgen_kind::{FieldError, Kind, Mapper, Names, Part, ResourceName};
use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage, MessageDescriptor};
use serde_json::{Value, json};

use crate::catalog::LoadedKind;
use crate::k8s::Object;
use crate::message::{self, element_kind, is_opaque, message_to_json};
use crate::plan::{Action, Applied, Blocked, Checked, Desired, History, Observed, Plan, Update, plan, revision};

/// That of the object of every case.
pub const MARKER: &str = "d9861cc3ff7ec30c56e17d1e5227e888";
pub const NAME: &str = "projects/demo/locations/north/widgets/one";

static POOL: LazyLock<DescriptorPool> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/plan/tests");
    protox::Compiler::new([folder]).unwrap().open_file("widget.proto").unwrap().descriptor_pool()
});

/// Its spec is proto JSON, with references and secrets wrapped and a few fields beside.
struct Widget;

impl Kind for Widget {
    fn names(&self) -> Names {
        Names { group: "example.com", version: "v1", kind: "Widget", plural: "widgets" }
    }

    fn definition(&self) -> &'static str {
        include_str!("widget.json")
    }

    fn descriptors(&self) -> &'static [u8] {
        static ENCODED: LazyLock<Vec<u8>> = LazyLock::new(|| POOL.encode_to_vec());
        &ENCODED
    }

    fn mapper(&self, _: Part) -> &dyn Mapper {
        self
    }

    fn fuzzer(&self) -> Fuzzer {
        Fuzzer::default()
    }
}

impl Mapper for Widget {
    fn to_proto(&self, _: &DescriptorPool, json: &Value) -> Result<Vec<u8>, Vec<FieldError>> {
        let member = |(name, value): (&String, &Value)| match name.as_str() {
            "resourceID" | "projectRef" | "folderRef" | "location" | "reason" => None,
            "networkRef" => Some(("network".to_owned(), value["external"].clone())),
            _ if value.is_null() => None,
            "password" | "seed" => Some((name.clone(), value["value"].clone())),
            _ => Some((name.clone(), value.clone())),
        };
        let mut json: Value = json.as_object().unwrap().iter().filter_map(member).collect();
        json.get_mut("tuning")
            .and_then(Value::as_object_mut)
            .into_iter()
            .for_each(|it| it.retain(|_, it| !it.is_null()));
        Ok(resource(json).encode_to_vec())
    }

    fn to_json(&self, _: &DescriptorPool, encoded: &[u8]) -> Result<Value, Vec<FieldError>> {
        Ok(message_to_json(&DynamicMessage::decode(descriptor(), encoded).unwrap()))
    }
}

fn descriptor() -> MessageDescriptor {
    POOL.get_message_by_name("test.Widget").unwrap()
}

pub fn resource(json: Value) -> DynamicMessage {
    DynamicMessage::deserialize(descriptor(), json).unwrap()
}

/// Adds a spec field for each proto field that the object does not have yet.
fn complete(layout: &mut Layout, id: usize, message: &MessageDescriptor) {
    for field in message.fields().filter(|field| !["name", "state", "etag"].contains(&field.name())) {
        let source = Source::Proto(field.name().to_owned());
        if layout.objects[id].fields.iter().any(|declared| declared.source == source) {
            continue;
        }
        let shape = match element_kind(&field) {
            prost_reflect::Kind::Bool => Shape::Boolean,
            prost_reflect::Kind::Int32 => Shape::Integer,
            prost_reflect::Kind::Message(inner) if !is_opaque(&inner) => {
                let inner_id = layout.objects.len();
                layout.objects.push(krmgen_definition::Object::default());
                complete(layout, inner_id, &inner);
                Shape::Object(inner_id)
            }
            _ => Shape::String,
        };
        let shape = match (field.is_map(), field.is_list()) {
            (true, _) => Shape::Map(shape.into()),
            (_, true) => Shape::List(shape.into()),
            _ => shape,
        };
        layout.objects[id].fields.push(Field {
            name: field.json_name().to_owned(),
            source,
            shape,
            required: false,
            open: false,
        });
    }
}

/// What the controller remembers for the planner.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Record {
    pub name: Option<String>,
    pub applied: Applied,
    pub revision: Option<String>,
}

pub struct Case {
    pub kind: LoadedKind,
    pub object: Object,
    pub others: Vec<Object>,
    pub actual: Option<DynamicMessage>,
    pub record: Record,
    /// What the service does to the JSON of all that it stores.
    pub respell: fn(&mut Value),
}

impl Case {
    /// An object whose resource does not exist.
    pub fn new(spec: Value) -> Self {
        let mut definition: Definition = serde_json::from_str(Widget.definition()).unwrap();
        complete(&mut definition.layout, 0, &descriptor());
        let mut object =
            Object(json!({"metadata": {"name": "one", "namespace": "demo", "uid": "u-1", "generation": 1}}));
        object.0["spec"] = spec;
        let kind = LoadedKind::new(&Widget, definition, POOL.clone()).unwrap();
        Self { kind, object, others: Vec::new(), actual: None, record: Record::default(), respell: |_| {} }
    }

    /// An object whose resource exists, with no record.
    pub fn adopting(spec: Value, mut actual: Value) -> Self {
        actual.as_object_mut().unwrap().entry("name").or_insert(NAME.into());
        Self { actual: Some(resource(actual)), ..Self::new(spec) }
    }

    /// An object whose resource the controller has created.
    pub fn created(spec: Value) -> Self {
        let mut case = Self::new(spec);
        case.converge();
        case
    }

    pub fn set_spec(&mut self, spec: Value) -> &mut Self {
        self.object.0["spec"] = spec;
        self
    }

    /// Gives the field at a proto path these rules, as the definition spells them.
    pub fn rule(mut self, path: &str, rules: Value) -> Self {
        self.kind.definition.rules.0.insert(path.to_owned(), serde_json::from_value(rules).unwrap());
        self
    }

    pub fn annotate(&mut self, name: &str, value: &str) -> &mut Self {
        self.object.0["metadata"]["annotations"][format!("example.com/{name}")] = value.into();
        self
    }

    pub fn edit_outside(&mut self, path: &str, value: Value) -> &mut Self {
        message::set_json(self.actual.as_mut().unwrap(), path, value).unwrap();
        self
    }

    pub fn actual(&self) -> Value {
        message_to_json(self.actual.as_ref().unwrap())
    }

    pub fn desired(&self) -> Result<Desired, Blocked> {
        let checked = Checked::new(&self.kind, &self.object)?;
        let find = |key: crate::k8s::ObjectKey| {
            let is_it = |other: &&Object| other.0["kind"] == key.api.kind && other.name() == key.name;
            self.others.iter().find(is_it).map(|other| (key.clone(), Arc::new(other.clone())))
        };
        let snapshot = checked.dependencies().into_iter().filter_map(find).collect();
        checked.resolve(&snapshot, self.known_name().as_ref(), &self.history())
    }

    fn known_name(&self) -> Option<ResourceName> {
        let name = self.record.name.as_deref().or(self.object.external_ref())?;
        Some(self.kind.definition.identity.parse(name).unwrap())
    }

    /// An object that is Ready with no record is as another controller left it.
    fn history(&self) -> History<'_> {
        History {
            revision: self.record.revision.as_deref(),
            inherited: self.record == Record::default() && self.object.is_settled(),
            is_first_look: self.known_name().is_none(),
            ..History::new(self.object.uid(), &self.record.applied, SystemTime::now())
        }
    }

    pub fn plan_with<'a>(&'a self, adjust: impl Fn(&mut History<'a>)) -> Result<Plan, Blocked> {
        let desired = self.desired()?;
        let name = self.known_name().or(desired.location.name.clone());
        let mut observed = Observed { name, actual: self.actual.clone(), links: desired.links.clone() };
        if let Some(stated) = self.actual.as_ref().and_then(|actual| message::text(actual, "name")) {
            observed.links.learn(observed.name.as_ref().unwrap().as_str(), &stated);
        }
        let mut history = self.history();
        adjust(&mut history);
        plan(&self.kind, &desired, &observed, &history)
    }

    pub fn plan(&self) -> Result<Plan, Blocked> {
        self.plan_with(|_| {})
    }

    pub fn blocked(&self) -> String {
        self.plan().err().expect("the plan is not blocked").message
    }

    pub fn update(&self) -> Update {
        let Action::Update(update) = self.plan().unwrap().action else { panic!("no update is planned") };
        update
    }

    /// Empty when nothing is planned.
    pub fn mask(&self) -> Vec<String> {
        match self.plan().unwrap().action {
            Action::Nothing => Vec::new(),
            Action::Update(update) => update.paths().into_iter().map(str::to_owned).collect(),
            Action::Create(_) | Action::Undelete => panic!("the resource does not exist"),
        }
    }

    pub fn body(&self) -> Value {
        match self.plan().unwrap().action {
            Action::Create(body) | Action::Update(Update { body, .. }) => message_to_json(&body),
            Action::Nothing | Action::Undelete => panic!("nothing is sent"),
        }
    }

    /// Carries out plans until none is left, as the controller and a service would. Returns each update's mask.
    pub fn converge(&mut self) -> Vec<Vec<String>> {
        let (mut masks, mut written) = (Vec::<Vec<String>>::new(), false);
        loop {
            let sent = masks.last().cloned().unwrap_or_default();
            let plan = self.plan_with(|history| {
                history.just_written = written;
                history.just_created = written && sent.is_empty();
                history.sent = &sent;
            });
            let plan = plan.unwrap();
            self.record.applied = plan.applied;
            let mut stored = match plan.action {
                Action::Nothing => break,
                Action::Undelete => panic!("the resource was deleted"),
                Action::Create(mut body) => {
                    self.record.applied = plan.target;
                    message::set_json(&mut body, "name", NAME.into()).unwrap();
                    body
                }
                Action::Update(update) => {
                    let step = update.next_call(&self.kind.definition, |_| true).unwrap();
                    self.record.applied = step.applied_after(&self.kind.definition, &self.record.applied, &plan.target);
                    masks.push(step.mask.clone());
                    masked(self.actual.take().unwrap(), &update.body, &step.mask)
                }
            };
            assert!(masks.len() < 10, "the updates do not end: {masks:?}");
            for input_only in ["password", "seed"] {
                stored.clear_field_by_name(input_only);
            }
            let tuned = masks.last().is_none_or(|mask| mask.iter().any(|path| path.starts_with("tuning")));
            if tuned && message::text(&stored, "tuning").is_some() && message::text(&stored, "tuning.engine").is_none()
            {
                message::set_json(&mut stored, "tuning.engine", "default".into()).unwrap();
            }
            let etag = message::text(&stored, "etag").unwrap_or_default() + "+";
            message::set_json(&mut stored, "etag", etag.into()).unwrap();
            let mut stored = message_to_json(&stored);
            (self.respell)(&mut stored);
            (self.actual, written) = (Some(resource(stored)), true);
        }
        self.record.name = Some(NAME.into());
        self.record.revision = revision(&self.kind, self.actual.as_ref().unwrap());
        masks
    }
}

/// What a service makes of an update.
pub fn masked(mut stored: DynamicMessage, body: &DynamicMessage, mask: &[String]) -> DynamicMessage {
    for path in mask {
        match message::get(body, path) {
            Some((field, value)) => message::holder(&mut stored, path).unwrap().0.set_field(&field, value),
            None => message::clear(&mut stored, path),
        }
    }
    stored
}
