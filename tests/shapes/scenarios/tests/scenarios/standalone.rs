//! The generated types of standalone kinds, through `kube::Api`.

use kube::api::{Patch, PatchParams, PostParams};
use kube::{Api, Client};
use serde_json::json;

use crate::api::auction::{Auction, AuctionSpec, AuctionStatus};
use crate::api::lot::Lot;
use crate::api::market::{Market, MarketSpec, MarketStatus};
use crate::scene::Stage;

async fn client() -> Client {
    let cluster = &Stage::shared().await.cluster;
    let crds = [Auction::CRD, Lot::CRD, Market::CRD].map(|crd| krmgen_yaml::parse(crd).unwrap().remove(0).value);
    cluster.install_crds(&crds).await.unwrap();
    cluster.client().unwrap()
}

fn titled(name: &str, title: Option<&str>) -> Auction {
    Auction { spec: AuctionSpec { title: title.map(str::to_owned), ..AuctionSpec::default() }, ..Auction::new(name) }
}

#[tokio::test]
async fn a_spec_and_a_status_survive_the_api_server() {
    let auctions = Api::<Auction>::namespaced(client().await, "default");
    let spec = json!({
        "title": "Hay", "price": 9_007_199_254_740_993_u64, "type": "open", "weights": {"bale": 2.5},
        "lots": [{"label": "a", "odd": 1, "spare": {"label": "b", "spare": {"label": "c"}}}], "terms": {"any": [1, "thing"]},
        "barnRef": {"name": "big"}, "password": {"valueFrom": {"secretKeyRef": {"name": "bids", "key": "word"}}},
    });
    let auction = Auction { spec: serde_json::from_value(spec.clone()).unwrap(), ..Auction::new("hay") };
    let created = auctions.create(&PostParams::default(), &auction).await.unwrap();
    assert_eq!((json!(created.spec), created.status), (spec, None));

    let status = json!({
        "conditions": [{"lastTransitionTime": "2025-01-01T00:00:00Z"}], "observedGeneration": 1, "soldLot": {"label": "a"},
    });
    let typed: AuctionStatus = serde_json::from_value(status.clone()).unwrap();
    let patch = Patch::Apply(Auction { status: Some(typed), ..Auction::new("hay") });
    let written = auctions.patch_status("hay", &PatchParams::apply("test"), &patch).await.unwrap();
    assert_eq!((json!(written.status), written.spec), (status, auction.spec));
}

#[tokio::test]
async fn required_fields_and_the_rules_of_a_preset_and_of_the_message_are_enforced() {
    let auctions = Api::<Auction>::namespaced(client().await, "default");
    let mut free = titled("bad", Some("Straw"));
    free.spec.price = Some(0);
    for (auction, cause) in [
        (titled("bad", None), "spec.title: Required"),
        (titled("bad", Some("Far too long a title")), "spec.title: Too long"),
        (free, "nothing is free"),
    ] {
        let refusal = auctions.create(&PostParams::default(), &auction).await.unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[tokio::test]
async fn an_immutable_field_is_fixed_from_the_start() {
    let auctions = Api::<Auction>::namespaced(client().await, "default");
    let mut auction = titled("fixed", Some("Oats"));
    auction.spec.currency = Some("EUR".into());
    auctions.create(&PostParams::default(), &auction).await.unwrap();
    let edit =
        async |spec| auctions.patch("fixed", &PatchParams::default(), &Patch::Merge(json!({"spec": spec}))).await;
    edit(json!({"title": "Rye"})).await.unwrap();
    let refusal = edit(json!({"currency": "CHF"})).await.unwrap_err().to_string();
    assert!(refusal.contains("currency"), "{refusal}");
}

#[tokio::test]
async fn one_message_is_split_by_its_outputs() {
    let markets = Api::<Market>::all(client().await);
    let market = Market { spec: MarketSpec { name: Some("Corn Exchange".into()) }, ..Market::new("corn") };
    let mut market = markets.create(&PostParams::default(), &market).await.unwrap();
    assert_eq!(market.metadata.namespace, None);
    market.status = Some(MarketStatus { visitors: Some(3) });
    let patch = Patch::Merge(&market);
    assert_eq!(markets.patch_status("corn", &PatchParams::default(), &patch).await.unwrap().status, market.status);
}

#[tokio::test]
async fn a_message_with_no_outputs_has_no_status() {
    let lots = Api::<Lot>::namespaced(client().await, "default");
    lots.create(&PostParams::default(), &Lot::new("empty")).await.unwrap();
    lots.get("empty").await.unwrap();
    let absent = lots.get_status("empty").await.unwrap_err();
    assert!(matches!(&absent, kube::Error::Api(status) if status.code == 404), "{absent}");
}
