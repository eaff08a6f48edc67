//! See journals/pubsublite.md.

use krmgen_kind::hooks::{self, Context};

use crate::pb;

pub struct Hooks;

impl hooks::Hooks for Hooks {
    type Resource = pb::Topic;

    /// A reservation that is given by its id lies in the topic's region, also where the topic is zonal.
    fn normalize(&self, context: Context<'_>, desired: &mut pb::Topic, _: Option<&pb::Topic>) {
        let Some((name, config)) = context.name.zip(desired.reservation_config.as_mut()) else { return };
        let Some((project, place)) = name.get("project").zip(name.get("location")) else { return };
        let id = &config.throughput_reservation;
        if !id.is_empty() && !id.contains('/') {
            let region = place.rsplit_once('-').filter(|(_, zone)| zone.len() == 1).map_or(place, |(region, _)| region);
            config.throughput_reservation = format!("projects/{project}/locations/{region}/reservations/{id}");
        }
    }
}
