//! `plan --live` names the controller's first step, whatever the past of the object and of its resource.

use fastrand::Rng;
use krmgen_mock::Call;
use krmgen_testkit::Object;
use serde_json::{Value, json};

use crate::scene::{Scene, Setup, Waits, condition, manifest};

const CASES: u64 = 60;
/// A kind of each way of naming and finishing, with its collection and a field that can be updated.
const SHAPES: [(&str, &str, &str); 4] = [
    ("Tractor", "tractors", "colour"),
    ("Barn", "locations/north/barns", "displayName"),
    ("Pasture", "pastures", "grass"),
    ("Animal", "animals", "earTag"),
];

/// One object, alone in its project.
struct Case {
    rng: Rng,
    project: String,
    shape: (&'static str, &'static str, &'static str),
    manifest: Value,
    /// Set once it is in the cluster.
    object: Option<Object>,
}

impl Case {
    fn new(seed: u64) -> Self {
        let (mut rng, project) = (Rng::with_seed(seed), format!("projects/p{seed}"));
        let shape = rng.choice(SHAPES).unwrap();
        let mut spec = json!({shape.2: "old", "projectRef": {"external": project}});
        if shape.0 == "Barn" {
            spec["location"] = "north".into();
        }
        Self { rng, project, shape, manifest: manifest(shape.0, &format!("case-{seed}"), spec), object: None }
    }

    fn has(&self, name: &str) -> bool {
        format!("{name}/").starts_with(&format!("{}/", self.project))
    }

    /// What happens while a manager runs.
    async fn live(&mut self, scene: &Scene) {
        let past = self.rng.u8(..7);
        if past >= 3 {
            let object = scene.apply_manifest(self.manifest.clone()).await;
            object.ready().await;
            if past == 3 {
                object.remove().await;
            }
            self.object = (past != 3).then_some(object);
        } else if past >= 1 {
            let (kind, collection, field) = self.shape;
            let name = format!("{}/{collection}/{}", self.project, self.manifest["metadata"]["name"].as_str().unwrap());
            scene.cloud.put(&format!("Farm{kind}"), &name, json!({field: "old"})).unwrap();
        }
    }

    /// What happens while none does.
    async fn change(&mut self, scene: &Scene) {
        for name in scene.cloud.names().iter().filter(|name| self.has(name)).collect::<Vec<_>>() {
            match self.rng.u8(..5) {
                0 => scene.cloud.remove(name).unwrap(),
                1 => scene.cloud.edit(name, |resource| resource[self.shape.2] = "drifted".into()).unwrap(),
                _ => {}
            }
        }
        self.manifest["spec"][self.shape.2] = self.rng.choice(["old", "new"]).into();
        if let Some(policy) = self.rng.choice([None, None, None, Some("adopt"), Some("never"), Some("adpot")]).unwrap()
        {
            self.manifest["metadata"]["annotations"] = json!({"example.com/adoption-policy": policy});
        }
        match (&self.object, self.rng.u8(..4)) {
            (Some(object), 0) => scene.restore(object).await,
            (Some(_), 1) => scene.kubectl(&["replace"], &self.manifest).await,
            _ => {}
        }
    }

    /// The verb of the first write, `none`, or else the reason for which the object is blocked.
    async fn first_step(&self, scene: &Scene) -> String {
        let is_own = |call: &&Call| call.name.as_deref().is_some_and(|name| self.has(name));
        let is_done = |object: &Value| {
            let has_read_again = scene.cloud.calls().iter().filter(is_own).count() >= 3;
            let ready = condition(object, "Ready");
            object["status"]["observedGeneration"] == object["metadata"]["generation"]
                && if ready["status"] == "True" { has_read_again } else { ready["reason"] != "Updating" }
        };
        let object = self.object.as_ref().unwrap().wait_for("a verdict", is_done).await.unwrap();
        let ready = condition(&object, "Ready");
        match scene.cloud.calls().iter().filter(is_own).find(|call| call.write) {
            Some(call) => call.short_method().replace(self.shape.0, "").to_lowercase(),
            None if ready["status"] == "True" => "none".into(),
            None => ready["message"].as_str().unwrap().trim_start_matches("Update call failed: ").into(),
        }
    }
}

#[tokio::test]
async fn plan_live_names_the_first_step_of_the_controller() {
    let mut scene = Setup::default().with_args(&["--resync", "1s"]).start().await;
    let mut cases: Vec<_> = (0..CASES).map(Case::new).collect();
    for case in &mut cases {
        case.live(&scene).await;
    }
    scene.manager.stop().await.unwrap();
    for case in &mut cases {
        case.change(&scene).await;
    }
    let manifests: Vec<_> = cases.iter().map(|case| case.manifest.clone()).collect();
    let predicted = scene.predict(&manifests, &[]).await;
    for case in &mut cases {
        case.object = Some(scene.apply_manifest(case.manifest.clone()).await);
    }
    scene.cloud.take_calls();
    scene.manager.restart().await.unwrap();
    let mut steps = Vec::new();
    for (case, predicted) in cases.iter().zip(&predicted) {
        let step = case.first_step(&scene).await;
        // A plan shows an undelete as the create that it stands in for.
        let (done, predicted) = (step.replace("undelete", "create"), predicted.trim_start_matches("<stdin>:1: "));
        // The controller waits for a resource that reads may miss, and blocks once that time is up.
        let has_waited = predicted.starts_with("a create is under way") && done.contains("does not exist");
        assert!(done == predicted || has_waited, "{done:?} for {predicted:?} in {}", case.manifest);
        steps.push(step);
    }
    for wanted in ["create", "update", "undelete", "none", "adopting it would change", "is `never`"] {
        assert!(steps.iter().any(|step| step.contains(wanted)), "no case has {wanted}");
    }
}
