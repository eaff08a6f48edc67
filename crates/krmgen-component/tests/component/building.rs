//! The mistakes that building a component finds.

use k8s_openapi::api::core::v1::{ConfigMap, Namespace};
use krmgen_component::{Cell, Component, ComponentBuilder, Guard, Mutation, Resource, Static, WhenAbsent};

use crate::stage::{component, config_map, named};

const HOST: Cell<String> = Cell::new("host");

fn map(name: &str) -> Resource<ConfigMap> {
    ConfigMap::wrap(config_map("shop", name))
}

fn nothing(name: &str) -> Mutation<ConfigMap> {
    Mutation::new(name, |_| {})
}

/// Each line of the error, up to its remedy.
fn causes(builder: ComponentBuilder) -> Vec<String> {
    let error = builder.build().err().unwrap().to_string();
    error.lines().map(|line| line.split_once("; ").unwrap().0.to_owned()).collect()
}

#[test]
fn all_mistakes_are_reported_at_once() {
    let builder = component()
        .resource(map("a").mutation(nothing("tls")).mutation(nothing("tls").when(false)))
        .resource(map(""))
        .resource(ConfigMap::wrap(config_map("", "b")))
        .resource(map("early").mutation(Mutation::reading("host", HOST, |_, _| {})))
        .resource(map("late").fills(HOST, |_| None));
    let expected = [
        "ConfigMap shop/(unnamed) has no name",
        "ConfigMap b has no namespace",
        "ConfigMap shop/a has two mutations called \"tls\"",
        "ConfigMap shop/early reads the cell \"host\" before anything fills it",
    ];
    assert_eq!(causes(builder), expected);
}

#[test]
fn every_kind_of_read_needs_an_earlier_fill_of_the_same_type() {
    let builder = component()
        .resource(map("own").fills(HOST, |_| None).guard(HOST.optional(), |_| Guard::Open))
        .resource(map("off").mutation(Mutation::reading("a", (HOST, Cell::<u16>::new("host")), |_, _| {}).when(false)))
        .resource(map("again").fills(HOST, |_| None));
    let expected = [
        "ConfigMap shop/own reads the cell \"host\" before anything fills it",
        "ConfigMap shop/off reads the cell \"host\" before anything fills it",
        "ConfigMap shop/again fills the cell \"host\", which is filled already",
    ];
    assert_eq!(causes(builder), expected);
}

#[test]
fn what_could_never_work_is_refused() {
    struct Wrapper;
    impl Static for Wrapper {
        type Object = Namespace;
    }
    let builder = Component::builder("not ready")
        .resource(Wrapper::wrap(Namespace { metadata: named("shop", "shop"), ..Namespace::default() }))
        .resource(map("twice"))
        .resource(map("twice").mutation(nothing("new").for_versions(">=2")))
        .resource(map("theirs").read_only(WhenAbsent::Block).mutation(nothing("edit")));
    let expected = [
        "\"not ready\" cannot be the type of a condition",
        "Namespace shop/shop is of a cluster-scoped kind",
        "ConfigMap shop/twice is applied twice",
        "ConfigMap shop/twice: the mutation \"new\" has a range of versions",
        "ConfigMap shop/theirs is read-only, so its mutation \"edit\" would do nothing",
    ];
    assert_eq!(causes(builder), expected);

    let ranged = map("a").mutation(nothing("good").for_versions("<2")).mutation(nothing("bad").for_versions("newer"));
    let [version, range] = causes(component().version("latest").resource(ranged)).try_into().unwrap();
    assert!(version.starts_with("\"latest\" is not a version") && range.contains("has the range \"newer\""));
}
