//! Mutations, their editors and selectors, through the preview.

use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::batch::v1::CronJob;
use k8s_openapi::api::core::v1::{ConfigMap, Container};
use krmgen_component::{
    Cell, Cells, ComponentBuilder, ContainerEditor, Containers, MetadataEditor, Mutation, Object, ObjectType,
    PodSpecEditor, Pods, Static, Untyped, WhenAbsent, Workload, from_yaml,
};
use serde_json::{Value, json};

use crate::stage::{component, config_map, deployment, named};

struct Any<K>(K);
impl<K: Object> Static for Any<K> {
    type Object = K;
}

fn preview(builder: ComponentBuilder) -> Result<Vec<Value>, String> {
    builder.build().unwrap().preview(&Cells::new()).map_err(|error| error.to_string())
}

fn mutated<K: Object>(object: K, mutations: impl IntoIterator<Item = Mutation<K>>) -> Result<Value, String> {
    let resource = mutations.into_iter().fold(Any::wrap(object), krmgen_component::Resource::mutation);
    Ok(preview(component().resource(resource))?.remove(0))
}

fn flag<K: Object>(name: &'static str) -> Mutation<K> {
    Mutation::new(name, move |edit| edit.containers(&Containers::named("app"), |app| app.set_arg(name)))
}

fn container(name: &str) -> Container {
    Container { name: name.to_owned(), ..Container::default() }
}

#[test]
fn mutations_fire_in_order_where_their_gates_are_open() {
    let web = Deployment::wrap(deployment("shop"))
        .mutation(flag("z"))
        .mutation(flag("old").for_versions("<2"))
        .mutation(flag("off").for_versions(">=2").when(false))
        .mutation(flag("a").for_versions(">=2, <3").when(true));
    let component = component().resource(web).version("v2.4").build().unwrap();
    let listed: Vec<_> = component.mutations().into_iter().map(|it| format!("{} {}", it.name, it.fires)).collect();
    assert_eq!(listed, ["z true", "old false", "off false", "a true"]);
    let containers = component.preview(&Cells::new()).unwrap()[0]["spec"]["template"]["spec"]["containers"].clone();
    assert_eq!((&containers[0]["args"], &containers[1]["args"]), (&json!(["z", "a"]), &Value::Null));
}

#[test]
fn the_selectors_of_one_mutation_see_the_containers_as_they_were_before_it() {
    let first = Mutation::new("first", |edit| {
        edit.containers(&Containers::named("app"), |app| (app.name, app.image) = ("main".to_owned(), None));
        edit.pod_specs(&Pods::all(), |pod| pod.containers.insert(0, container("app")));
        edit.containers(&Containers::named("app"), |app| app.set_arg("by old name"));
        edit.containers(&Containers::named("main"), |main| main.set_arg("by new name"));
        edit.containers(&Containers::matching(|it| it.image.as_deref() == Some("app:1")), |it| it.set_arg("by image"));
        edit.pod_specs(&Pods::all(), |pod| pod.remove_container("proxy"));
        edit.containers(&Containers::all(), |any| any.set_arg("all"));
    });
    let second = Mutation::new("second", |edit| edit.containers(&Containers::all(), |any| any.set_arg("later")));
    let web = mutated(deployment("shop"), [first, second]).unwrap();
    let main =
        json!({"name": "main", "args": ["by old name", "by image", "all", "later"], "ports": [{"containerPort": 80}]});
    assert_eq!(web["spec"]["template"]["spec"]["containers"], json!([{"name": "app", "args": ["later"]}, main]));
}

#[test]
fn editors_reach_a_pod_however_deep_it_lies() {
    let yaml =
        "spec: {jobTemplate: {spec: {template: {spec: {containers: [{name: app}], initContainers: [{name: app}]}}}}}";
    let edits = Mutation::new("edits", |edit| {
        edit.metadata().set_label("own", "yes");
        edit.pod_metadata(&Pods::all(), |pod| pod.set_annotation("pod", "yes"));
        edit.containers(&Containers::all().init(), |init| init.set_env("A", "1"));
        edit.containers(&Containers::all().init(), |init| init.set_env("A", "2"));
    });
    let cron = mutated(CronJob { metadata: named("shop", "nightly"), ..from_yaml(yaml).unwrap() }, [edits, flag("x")]);
    let cron = cron.unwrap();
    assert_eq!(cron["metadata"]["labels"], json!({"own": "yes"}));
    let template = json!({"metadata": {"annotations": {"pod": "yes"}}, "spec": {
        "containers": [{"name": "app", "args": ["x"]}],
        "initContainers": [{"name": "app", "env": [{"name": "A", "value": "2"}]}],
    }});
    assert_eq!(cron["spec"]["jobTemplate"]["spec"]["template"], template);
}

#[test]
fn in_an_untyped_object_pods_are_selected_by_place_and_keep_their_unknown_fields() {
    let mut cluster = Untyped::new(ObjectType::namespaced("vendor.example.com/v1", "Grid", "grids"));
    let pod = json!({"vendorField": 1, "containers": [{"name": "app", "vendorField": 2}]});
    (cluster.metadata, cluster.data) = (named("shop", "grid"), json!({"spec": {"head": pod, "workers": [pod, pod]}}));
    let workers = Mutation::new("workers", |edit| {
        edit.containers(&Containers::all().of(Pods::under("/spec/workers")), |app| app.set_arg("--work"));
        edit.pod_specs(&Pods::under("/spec/workers"), |pod| pod.set_container(container("proxy")));
    });
    let containers = json!([{"name": "app", "vendorField": 2, "args": ["--work"]}, {"name": "proxy"}]);
    let worker = json!({"vendorField": 1, "containers": containers});
    assert_eq!(mutated(cluster, [workers]).unwrap()["spec"], json!({"head": pod, "workers": [worker, worker]}));
}

#[test]
fn a_mutation_that_finds_no_pod_or_renames_its_object_fails() {
    let failure = mutated(config_map("shop", "a"), [flag("x")]).unwrap_err();
    assert!(failure.starts_with("ConfigMap shop/a: the mutation \"x\" finds no pod spec"), "{failure}");
    let rename = Mutation::new("rename", |edit| edit.metadata().name = Some("b".to_owned()));
    assert!(mutated(config_map("shop", "a"), [rename]).unwrap_err().contains("turned it into ConfigMap shop/b"));
}

#[test]
fn a_preview_takes_cells_from_what_it_is_given_and_then_from_manifests() {
    const HOST: Cell<String> = Cell::new("host");
    const NAME: Cell<String> = Cell::new("name");
    const PORT: Cell<u16> = Cell::new("port");
    let url = Mutation::reading("url", (HOST, PORT.optional(), NAME), |edit, (host, port, name)| {
        edit.metadata().set_annotation("url", &format!("{host}:{}/{name}", port.unwrap_or(80)));
    });
    let theirs = ConfigMap::wrap(config_map("shop", "theirs")).read_only(WhenAbsent::Block);
    let component = component()
        .resource(theirs.fills(HOST, |_| None).fills(PORT, |_| None))
        .resource(ConfigMap::wrap(config_map("shop", "ours")).fills(NAME, |map| map.metadata.name.clone()))
        .resource(ConfigMap::wrap(config_map("shop", "reader")).mutation(url))
        .build()
        .unwrap();
    let url = |cells: &Cells| component.preview(cells).unwrap()[1]["metadata"]["annotations"]["url"].clone();
    let host = Cells::new().with(HOST, "db".to_owned());
    assert_eq!(url(&host), "db:80/ours");
    assert_eq!(url(&host.with(PORT, 81).with(NAME, "given".to_owned())), "db:81/given");
    let failure = component.preview(&Cells::new()).unwrap_err();
    assert_eq!(failure.to_string(), "ConfigMap shop/reader: the cell \"host\" is empty");
}

#[test]
fn the_preview_of_a_suspended_component_has_its_suspensions() {
    let suspended = component().suspended(true).resource(Deployment::wrap(deployment("shop")));
    assert_eq!(preview(suspended).unwrap()[0]["spec"]["replicas"], 0);
}
