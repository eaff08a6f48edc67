use krmgen_definition::{Field, Shape, Source};
use serde_json::json;

use super::fixture::Case;
use crate::k8s::Object;

fn mistakes(case: &Case) -> Vec<String> {
    case.plan().err().unwrap().mistakes.iter().map(ToString::to_string).collect()
}

#[test]
fn all_mistakes_are_reported_with_their_paths() {
    let spec = json!({"sise": 1, "steps": [{"number": "1"}], "disk": {"threads": 1}, "bucket": "b",
        "networkRef": {"name": "../n"}, "password": {}});
    assert_eq!(
        mistakes(&Case::new(spec)),
        [
            "spec.sise: unknown field; did you mean `size`?",
            "spec.password: must have either `value` or `valueFrom`, and nothing else",
            "spec.networkRef.name: must be the name of a Kubernetes object",
            "spec.steps[0].number: must be a whole number",
            "spec.bucket: cannot be given together with spec.disk; remove one of them",
        ]
    );
}

#[test]
fn two_alternatives_of_one_field_are_refused() {
    let mut case = Case::new(json!({"network": "a", "networkRef": {"external": "b"}}));
    let plain = Field {
        name: "network".into(),
        source: Source::Proto("network".into()),
        shape: Shape::String,
        required: false,
        open: false,
    };
    case.kind.definition.layout.objects[0].fields.push(plain);
    assert_eq!(mistakes(&case), ["spec.network: cannot be given together with spec.networkRef; remove one of them"]);
}

#[test]
fn labels_that_the_service_would_refuse_are_named() {
    let mut case = Case::new(json!({}));
    case.object.0["metadata"]["labels"] = json!({"Team": "a", "tier": "a.b", "fine": "a"});
    let paths: Vec<_> = mistakes(&case).iter().map(|mistake| mistake.split(':').next().unwrap().to_owned()).collect();
    assert_eq!(paths, ["metadata.labels.Team", "metadata.labels.tier"]);
}

#[test]
fn a_reference_waits_for_the_value_and_not_for_ready() {
    let mut case = Case::new(json!({"networkRef": {"name": "n"}}));
    assert_eq!(case.blocked(), "reference Network demo/n is not found");
    case.others.push(Object(json!({"kind": "Network", "metadata": {"name": "n"}})));
    assert_eq!(case.blocked(), "reference Network demo/n is not ready");
    case.others[0].0["status"] = json!({"externalRef": "projects/host/networks/n"});
    assert_eq!(case.body()["network"], "projects/host/networks/n");
}

#[test]
fn a_referent_can_show_the_number_of_its_project() {
    let mut case = Case::adopting(json!({"networkRef": {"name": "n"}}), json!({"network": "projects/7/networks/n"}));
    let status = json!({"externalRef": "projects/host/networks/n"});
    case.others.push(Object(json!({"kind": "Network", "metadata": {"name": "n"}, "status": status})));
    case.others[0].0["status"]["observedState"] = json!({"name": "projects/8/networks/n"});
    assert_eq!(case.mask(), ["network"]);
    case.others[0].0["status"]["observedState"] = json!({"name": "projects/7/networks/n"});
    assert!(case.mask().is_empty() && case.plan().unwrap().news.is_empty(), "nothing is guessed");
}

#[test]
fn a_reference_is_rewritten_as_the_service_wants_it() {
    let mut case = Case::new(json!({"networkRef": {"external": "//net.example.com/projects/networks/networks/n"}}));
    let fields = &mut case.kind.definition.layout.objects[0].fields;
    let Shape::Reference(reference) = &mut fields.iter_mut().find(|field| field.name == "networkRef").unwrap().shape
    else {
        panic!("not a reference")
    };
    reference.format = Some("{projects}.{networks}:{id}".into());
    assert_eq!(case.body()["network"], "networks.n:n");
    assert!(case.set_spec(json!({"networkRef": {"external": "a/b"}})).blocked().contains("has no `projects` segment"));
}

#[test]
fn a_format_takes_a_region_for_a_location() {
    for word in ["locations", "regions"] {
        let mut case = Case::new(json!({"networkRef": {"external": format!("projects/p/{word}/west/networks/n")}}));
        let fields = &mut case.kind.definition.layout.objects[0].fields;
        let Shape::Reference(reference) = &mut fields.iter_mut().find(|it| it.name == "networkRef").unwrap().shape
        else {
            panic!("not a reference")
        };
        reference.format = Some("{locations}:{id}".into());
        assert_eq!(case.body()["network"], "west:n");
    }
}

#[test]
fn a_basic_auth_secret_fills_two_fields() {
    let mut case = Case::new(json!({"reason": {"name": "login"}}));
    let fields = &mut case.kind.definition.layout.objects[0].fields;
    fields.iter_mut().find(|field| field.name == "reason").unwrap().source =
        Source::BasicAuth { username: Some("tuning.engine".into()), password: "password".into() };
    let data = json!({"username": "YWRh", "password": "aHVudGVyMg=="});
    case.others.push(Object(json!({"kind": "Secret", "metadata": {"name": "login"}, "data": data})));
    assert_eq!(case.blocked(), "Secret demo/login must have type kubernetes.io/basic-auth");
    case.others[0].0["type"] = json!("kubernetes.io/basic-auth");
    assert_eq!((&case.body()["tuning"]["engine"], &case.body()["password"]), (&json!("ada"), &json!("hunter2")));
}

#[test]
fn a_zero_gives_way_to_another_arm_of_its_oneof() {
    let mut case = Case::created(json!({"tuning": {"percent": 5}}));
    let tuning = &case.set_spec(json!({"tuning": {"percent": 0, "count": 2}})).body()["tuning"];
    assert_eq!((tuning.get("percent"), &tuning["count"]), (None, &json!(2)));
    assert_eq!(case.set_spec(json!({"tuning": {"percent": 0}})).body()["tuning"]["percent"], 0);
    assert!(
        case.set_spec(json!({"tuning": {"percent": 1, "count": 2}})).blocked().contains("cannot be given together")
    );
}
