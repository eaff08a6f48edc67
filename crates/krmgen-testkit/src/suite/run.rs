//! The test `fixtures::<Kind>::<name>`: takes one object through its life.

use std::time::{Duration, Instant};

use krmgen_definition::{Container, Definition, Method, NamePart};
use krmgen_mock::Call;
use serde_json::{Value, json};

use super::fixture::{Fixture, Manifests};
use super::passes::Tally;
use super::placeholders::Placeholders;
use super::stage::{Controller, lock};
use super::{Failure, KindFolder, Stage, export, goldens};
use crate::wait::INTERVAL;
use crate::{Cluster, Object};

/// When a step gives up.
#[derive(Clone, Copy)]
struct Patience {
    time: Duration,
    /// Failed passes in a row. The manager backs off between them, so 5 take seconds and 10 take minutes.
    failures: u32,
}

const WITH_MOCK: Patience = Patience { time: Duration::from_mins(2), failures: 5 };
const WITH_REAL_SERVICE: Patience = Patience { time: Duration::from_hours(1), failures: 10 };

pub(super) fn fixture(stage: &Stage, kind: &KindFolder, fixture: &Fixture) -> Result<(), Failure> {
    let (definition, mut manifests) = (kind.definition()?, fixture.read(kind)?);
    let test = format!("{}::{}", kind.name(), fixture.name);
    let (placeholders, patience) = match stage.settings.service {
        None => (Placeholders::for_mock(&test), WITH_MOCK),
        Some(_) => (Placeholders::for_real_service(&test), WITH_REAL_SERVICE),
    };
    let written: String = manifests.iter().map(Value::to_string).collect();
    manifests.iter_mut().try_for_each(|manifest| placeholders.fill(manifest))?;

    // Fixtures share a singleton whose name holds no id, unless each has a project in the mock.
    let is_singleton = definition.identity.id_field.is_none();
    let is_shared = stage.settings.service.is_some()
        || definition.identity.forms.iter().any(|form| form.pattern.variables().next().is_none());
    let mut kinds = manifests.iter().filter_map(|manifest| stage.kind_of(manifest)?.definition().ok());
    let shares_a_list = kinds.any(|kind| is_read_from_a_top_list(&kind));
    let _turn = (is_singleton && is_shared || shares_a_list).then(|| lock(&stage.turn));

    let texts = stage.block_on(async {
        let (cluster, controller) = (stage.cluster().await?, stage.controller().await?);
        let (applied, names, calls) = Default::default();
        let (definition, placeholders) = (&definition, &placeholders);
        let mut run = Run { stage, cluster, controller, definition, placeholders, patience, applied, names, calls };
        let lived = run.live(&manifests).await;
        // What was created is deleted even after a failure, since it may be real.
        let cleaned = run.clean_up().await.map_err(Failure::during("clean-up"));
        match (lived, cleaned) {
            (Ok(object), Ok(())) => Ok([run.calls, goldens::object(&object)?]),
            (Err(first), Err(second)) => Err(Failure::Check(format!("{first}\n{second}"))),
            (Err(failure), _) | (_, Err(failure)) => Err(failure),
        }
    })?;
    if stage.settings.service.is_some() {
        return Ok(());
    }
    let texts = texts.map(|text| goldens::hide_made_up(&placeholders.restore(&text), &written));
    goldens::compare(&fixture.folder, &texts, stage.settings.goldens)
}

/// Such a read names neither the resource nor a parent, so only by taking turns can fixtures tell whose it is.
fn is_read_from_a_top_list(kind: &Definition) -> bool {
    kind.methods.get.items.is_some() && kind.identity.forms.iter().any(|form| form.parts.is_empty())
}

/// Who gets an object whose kind has a legacy controller.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Route {
    Legacy,
    Direct,
}

/// An object that the run has applied.
#[derive(Clone)]
struct Applied {
    object: Object,
    /// Its kind and namespace, if the manager reconciles it.
    managed: Option<(&'static str, Option<String>)>,
}

struct Run<'a> {
    stage: &'a Stage,
    cluster: &'a Cluster,
    controller: &'a Controller,
    definition: &'a Definition,
    placeholders: &'a Placeholders,
    patience: Patience,
    /// In the order of their creation.
    applied: Vec<Applied>,
    /// The names of the resources so far.
    names: Vec<String>,
    /// The golden of the calls so far.
    calls: String,
}

impl Run<'_> {
    /// Returns the object as it was before its deletion.
    async fn live(&mut self, manifests: &Manifests) -> Result<Value, Failure> {
        self.prepare(&manifests.dependencies).await.map_err(Failure::during("dependencies"))?;
        if self.definition.legacy_controller.is_some() {
            self.leave_to_legacy(&manifests.create).await.map_err(Failure::during("the legacy route"))?;
        }
        let subject = self.create(&manifests.create).await.map_err(Failure::during("create"))?;
        self.record("create");
        let mut object = self.resync(&subject, "created").await.map_err(Failure::during("resync after create"))?;
        if let Some(update) = &manifests.update {
            self.update(&subject, update, &object).await.map_err(Failure::during("update"))?;
            self.record("update");
            object = self.resync(&subject, "updated").await.map_err(Failure::during("resync after update"))?;
        }
        export::check(self.stage, self.controller, self.definition, &object)
            .await
            .map_err(Failure::during("export"))?;
        // Its reads are no part of the golden.
        self.take_calls();
        self.applied.pop();
        self.delete(&subject).await.map_err(Failure::during("delete"))?;
        self.record("delete");
        self.check_deleted(&object).map_err(Failure::during("delete"))?;
        Ok(object)
    }

    async fn prepare(&mut self, dependencies: &[Value]) -> Result<(), Failure> {
        let mut namespace =
            json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": self.placeholders.namespace}});
        let mut parts = self.definition.identity.forms.iter().flat_map(|form| &form.parts);
        match self.placeholders.get("project") {
            Ok(project) => namespace["metadata"]["annotations"] = json!({self.annotation("project-id"): project}),
            // The manager would take the namespace's name for the project.
            Err(unset)
                if parts.any(|part| matches!(part, NamePart::Container { container: Container::Project, .. })) =>
            {
                return Err(unset);
            }
            Err(_) => {}
        }
        self.cluster.apply_value(&namespace).await?;
        for manifest in dependencies {
            self.create(manifest).await?;
        }
        self.take_calls();
        Ok(())
    }

    /// An object that has not opted in must be left wholly alone, from its creation to its deletion.
    async fn leave_to_legacy(&mut self, manifest: &Value) -> Result<(), Failure> {
        let (applied, started) = (self.introduce(manifest, Route::Legacy).await?, Instant::now());
        let mut tally = self.tally(&applied)?;
        while tally == Tally::default() {
            self.keep_waiting(&applied, &tally, started).await?;
            tally = self.tally(&applied)?;
        }
        let object = current(&applied.object).await?;
        self.delete(&applied).await?;
        let is_untouched = object["status"].is_null() && object["metadata"]["finalizers"].is_null();
        if tally.left_alone == 0 || !is_untouched || !self.take_calls().is_empty() {
            return Err(Failure::Check(format!("{} was reconciled, though it had not opted in", applied.object)));
        }
        Ok(())
    }

    async fn introduce(&self, manifest: &Value, route: Route) -> Result<Applied, Failure> {
        let kind = self.stage.kind_of(manifest);
        if let Some(kind) = kind {
            self.stage.install(kind).await?;
        }
        let object = self.apply(manifest, route).await?;
        let namespace = current(&object).await?["metadata"]["namespace"].as_str().map(str::to_owned);
        Ok(Applied { object, managed: kind.map(|kind| (kind.name(), namespace)) })
    }

    async fn create(&mut self, manifest: &Value) -> Result<Applied, Failure> {
        let applied = self.introduce(manifest, Route::Direct).await?;
        self.applied.push(applied.clone());
        if applied.managed.is_some() {
            let ready = self.settle(&applied, &Tally::default()).await?;
            self.names.extend(ready["status"]["externalRef"].as_str().map(str::to_owned));
        }
        Ok(applied)
    }

    async fn apply(&self, manifest: &Value, route: Route) -> Result<Object, Failure> {
        let definition = self.stage.kind_of(manifest).map(KindFolder::definition).transpose()?;
        let mut manifest = manifest.clone();
        if route == Route::Direct && definition.is_some_and(|kind| kind.legacy_controller.is_some()) {
            manifest["metadata"]["annotations"][self.annotation("reconciler")] = "direct".into();
        }
        if let Some(metadata) = manifest.get_mut("metadata").and_then(Value::as_object_mut) {
            metadata.entry("namespace").or_insert_with(|| self.placeholders.namespace.as_str().into());
        }
        Ok(self.cluster.apply_value(&manifest).await?)
    }

    async fn update(&self, subject: &Applied, manifest: &Value, old: &Value) -> Result<Value, Failure> {
        let before = self.tally(subject)?;
        if version(&current(&self.apply(manifest, Route::Direct).await?).await?) == version(old) {
            return Err(Failure::Check("update.yaml changes nothing; edit or remove it".into()));
        }
        self.settle(subject, &before).await
    }

    /// Forces a pass, which must read the resource and write neither to it nor to the object.
    async fn resync(&mut self, subject: &Applied, cookie: &str) -> Result<Value, Failure> {
        let (before, mut old) = (self.tally(subject)?, current(&subject.object).await?);
        let key = self.annotation("reconcile-cookie");
        subject.object.patch(&json!({"metadata": {"annotations": {&key: cookie}}})).await?;
        let new = self.settle(subject, &before).await?;

        let calls = self.record("resync");
        let writes: String = calls.iter().filter(|call| call.write).map(goldens::line).collect();
        if !writes.is_empty() || self.tally(subject)?.writes > before.writes {
            return Err(Failure::Check(format!("it wrote to the service, though nothing had changed\n{writes}")));
        } else if calls.is_empty() && self.controller.mock.is_some() {
            return Err(Failure::Check(
                "it read nothing of this fixture's; give the resource a name with ${id}".into(),
            ));
        }
        if let Some(wanted) = self.stage.settings.transport
            && let Some(stray) = calls.iter().find(|call| call.transport != wanted)
        {
            return Err(Failure::Check(format!(
                "{} did not come over the transport of KRMGEN_TRANSPORT",
                stray.method
            )));
        }
        old["metadata"]["annotations"][key] = cookie.into();
        match ["/status", "/metadata/annotations", "/metadata/finalizers"]
            .into_iter()
            .find(|at| old.pointer(at) != new.pointer(at))
        {
            None => Ok(new),
            Some(at) => Err(Failure::Check(format!(
                "it wrote to the object, though nothing had changed\n- {}\n+ {}",
                json!(old.pointer(at)),
                json!(new.pointer(at))
            ))),
        }
    }

    async fn delete(&self, applied: &Applied) -> Result<(), Failure> {
        let (before, started) = (self.tally(applied)?, Instant::now());
        applied.object.delete().await?;
        // Nothing here finishes deleting objects of other kinds, such as namespaces.
        while applied.managed.is_some() && applied.object.get().await?.is_some() {
            self.keep_waiting(applied, &before, started).await?;
        }
        Ok(())
    }

    fn check_deleted(&self, object: &Value) -> Result<(), Failure> {
        let (Some(mock), Some(name)) = (&self.controller.mock, object["status"]["externalRef"].as_str()) else {
            return Ok(());
        };
        let methods = &self.definition.methods;
        let is_abandoned = object["metadata"]["annotations"][self.annotation("deletion-policy")] == "abandon";
        let is_reset = |delete: &Method| methods.update.as_ref().is_some_and(|update| update.name == delete.name);
        let must_go = methods.delete.as_ref().is_some_and(|delete| !is_reset(delete))
            && methods.soft_delete.is_none()
            && !methods.delete_needs_force;
        let is_its_holder = |holder: &String| name.starts_with(&format!("{holder}/"));
        let own_part = mock.parts(self.definition).into_iter().find(|(holder, _)| is_its_holder(holder));
        let is_alone = self.applied.iter().all(|other| !self.may_share_a_document(other));
        if let Some((holder, part)) = own_part.filter(|_| must_go && !is_abandoned && is_alone) {
            return Err(Failure::Check(format!("the object is gone, and {holder} still has {part}")));
        }
        // Whatever stays is removed, for the next fixture that may need the name.
        if mock.remove(name).is_ok() && must_go && !is_abandoned {
            return Err(Failure::Check(format!("the object is gone, and {name} is not")));
        }
        Ok(())
    }

    fn may_share_a_document(&self, dependency: &Applied) -> bool {
        let mut kinds =
            self.stage.kinds.iter().filter(|kind| dependency.managed.as_ref().is_some_and(|it| it.0 == kind.name()));
        kinds.any(|kind| kind.definition().is_ok_and(|definition| definition.part.is_some()))
    }

    async fn clean_up(&mut self) -> Result<(), Failure> {
        let mut outcome = Ok(());
        while let Some(applied) = self.applied.pop() {
            outcome = outcome.and(self.delete(&applied).await);
        }
        self.take_calls();
        outcome
    }

    /// Waits for a pass after `before` that leaves the object Ready, and returns the object.
    async fn settle(&self, applied: &Applied, before: &Tally) -> Result<Value, Failure> {
        let (started, generation) =
            (Instant::now(), current(&applied.object).await?["metadata"]["generation"].as_i64());
        // A Secret's watch can cause one more pass over the spec as it was.
        let has_settled = |tally: Tally| tally.settled > before.settled && tally.settled_at >= generation;
        while !has_settled(self.tally(applied)?) {
            self.keep_waiting(applied, before, started).await?;
        }
        Ok(applied.object.wait_for_condition("Ready", "True").await?)
    }

    async fn keep_waiting(&self, applied: &Applied, before: &Tally, started: Instant) -> Result<(), Failure> {
        let tally = self.tally(applied)?;
        let is_stuck = tally.failures >= before.failures + self.patience.failures;
        if !is_stuck && started.elapsed() < self.patience.time {
            tokio::time::sleep(INTERVAL).await;
            return Ok(());
        }
        let object = current(&applied.object).await?;
        let mut conditions = object["status"]["conditions"].as_array().into_iter().flatten();
        let failed = conditions.find(|condition| condition["type"] == "Ready" && condition["status"] != "True");
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let why =
            failed.map_or(tally.last_error, |ready| format!("{}: {}", text(&ready["reason"]), text(&ready["message"])));
        let state = if is_stuck { "keeps failing".to_owned() } else { format!("took over {:?}", self.patience.time) };
        Err(Failure::Check(format!("{} {state}: {why}", applied.object)))
    }

    fn tally(&self, applied: &Applied) -> Result<Tally, Failure> {
        let Some((kind, namespace)) = &applied.managed else { return Ok(Tally::default()) };
        Ok(lock(&self.controller.passes).tally(kind, namespace.as_deref(), applied.object.name())?)
    }

    /// Adds the calls since the last step to the golden.
    fn record(&mut self, step: &str) -> Vec<Call> {
        let calls = self.take_calls();
        self.calls.push_str(&goldens::step(step, &calls, self.definition));
        calls
    }

    fn take_calls(&self) -> Vec<Call> {
        // A name that the service assigns at the top of the hierarchy holds no placeholder.
        let is_under = |name: &str, own: &String| {
            name.strip_prefix(own).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        // The mock has `-` for a part of the name that only the host tells.
        let may_be = |name: &str, own: &String| {
            let (name, own) = (name.split('/'), own.split('/'));
            name.clone().count() == own.clone().count() && name.zip(own).all(|(it, own)| it == own || it == "-")
        };
        self.controller.claim_calls(|name, call| {
            self.placeholders.are_in(name)
                || is_read_from_a_top_list(self.definition) && call.method == self.definition.methods.get.name
                || self.names.iter().any(|own| is_under(name, own) || !name.ends_with("/-") && may_be(name, own))
                || name.ends_with("/-") && self.placeholders.are_in(&call.request.to_string())
        })
    }

    fn annotation(&self, name: &str) -> String {
        format!("{}/{name}", self.definition.domain)
    }
}

async fn current(object: &Object) -> Result<Value, Failure> {
    object.get().await?.ok_or_else(|| Failure::Check(format!("{object} is gone")))
}

fn version(object: &Value) -> &Value {
    &object["metadata"]["resourceVersion"]
}
