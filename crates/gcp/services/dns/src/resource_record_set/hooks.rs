//! See journals/dns.md.

use std::net::Ipv6Addr;

use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Code, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};

use crate::pb::{DeleteResourceRecordSetRequest, GetResourceRecordSetRequest, ResourceRecordSet};

const GET: &str = "google.cloud.dns.v1.ResourceRecordSetsService.GetResourceRecordSet";

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = ResourceRecordSet;

    fn normalize(&self, _: Context<'_>, desired: &mut ResourceRecordSet, actual: Option<&ResourceRecordSet>) {
        // `enableGeoFencing` alone does not choose a policy by location.
        if let Some(policy) = &mut desired.routing_policy {
            policy.geo.take_if(|geo| geo.items.is_empty());
        }
        let Some(mut actual) = actual.cloned() else { return };
        let record_type = actual.r#type().to_owned();
        let held: Vec<_> = records(&mut actual).map(|data| (meaning(&record_type, data), data)).collect();
        for data in records(desired) {
            let meant = meaning(&record_type, data);
            if let Some((_, spelling)) = held.iter().find(|(other, _)| *other == meant) {
                data.clone_from(spelling);
            }
        }
    }

    async fn send(&self, _: Context<'_>, verb: Verb, call: Call, service: &dyn Service) -> Result<Reply, CallError> {
        match service.send(call.clone()).await {
            Err(error)
                if verb == Verb::Delete && matches!(error.code, Code::InvalidArgument | Code::FailedPrecondition) =>
            {
                let DeleteResourceRecordSetRequest { project, managed_zone, name, r#type, .. } = call.decode()?;
                let soa = GetResourceRecordSetRequest {
                    project,
                    managed_zone,
                    name,
                    r#type: "SOA".into(),
                    client_operation_id: None,
                };
                // These two of the apex go only with the zone, which would otherwise wait for this object for ever.
                if matches!(r#type.as_str(), "NS" | "SOA") && service.send(Call::new(GET, &soa)).await.is_ok() {
                    return Ok(Reply { method: call.method, response: Vec::new() });
                }
                Err(error)
            }
            outcome => outcome,
        }
    }
}

/// The data of each record, wherever the routing policy has it.
fn records(set: &mut ResourceRecordSet) -> impl Iterator<Item = &mut String> {
    let routed = set.routing_policy.iter_mut().flat_map(|policy| {
        let backups = policy.primary_backup.iter_mut().flat_map(|it| &mut it.backup_geo_targets);
        let by_place = policy.geo.iter_mut().chain(backups).flat_map(|geo| &mut geo.items);
        let by_weight = policy.wrr.iter_mut().flat_map(|wrr| &mut wrr.items);
        by_place.flat_map(|item| &mut item.rrdatas).chain(by_weight.flat_map(|item| &mut item.rrdatas))
    });
    set.rrdatas.iter_mut().chain(routed)
}

/// What is the same for all spellings of a record's data.
fn meaning(record_type: &str, data: &str) -> Vec<String> {
    match record_type {
        "AAAA" => vec![data.parse::<Ipv6Addr>().map_or_else(|_| data.to_owned(), |address| address.to_string())],
        "ALIAS" | "CNAME" | "DS" | "MX" | "NS" | "PTR" | "SOA" | "SRV" | "SSHFP" | "TLSA" => {
            words(&data.to_ascii_lowercase())
        }
        _ => words(data),
    }
}

/// Splits as a zone file does: at white space that is neither quoted nor escaped.
fn words(data: &str) -> Vec<String> {
    let (mut words, mut word, mut is_quoted) = (Vec::new(), None::<String>, false);
    let mut characters = data.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => word.get_or_insert_default().extend(std::iter::once(character).chain(characters.next())),
            '"' => {
                words.extend(word.take());
                is_quoted = !is_quoted;
                word = is_quoted.then(String::new);
            }
            _ if character.is_ascii_whitespace() && !is_quoted => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.extend(word);
    words
}
