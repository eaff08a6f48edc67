//! See journals/storage.md.

use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Code, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};

use crate::pb::{Bucket, DeleteObjectRequest, ListObjectsRequest, LockRetentionPolicyRequest, Objects};

const LOCK: &str = "google.cloud.storage.v1.BucketsService.LockRetentionPolicy";
const LIST_OBJECTS: &str = "google.cloud.storage.v1.ObjectsService.ListObjects";
const DELETE_OBJECT: &str = "google.cloud.storage.v1.ObjectsService.DeleteObject";

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = Bucket;

    fn normalize(&self, _: Context<'_>, desired: &mut Bucket, _: Option<&Bucket>) {
        let regions = desired.custom_placement_config.iter_mut().flat_map(|placement| &mut placement.data_locations);
        regions.chain(&mut desired.location).chain(&mut desired.storage_class).for_each(|it| it.make_ascii_uppercase());
        // These are two names for one setting, and a write must not have them disagree.
        let Some(iam) = &mut desired.iam_configuration else { return };
        let uniform = iam.uniform_bucket_level_access.and_then(|access| access.enabled);
        let Some(enabled) = uniform.or(iam.bucket_policy_only.and_then(|access| access.enabled)) else { return };
        iam.uniform_bucket_level_access.get_or_insert_default().enabled = Some(enabled);
        iam.bucket_policy_only.get_or_insert_default().enabled = Some(enabled);
    }

    async fn send(&self, at: Context<'_>, verb: Verb, call: Call, service: &dyn Service) -> Result<Reply, CallError> {
        let bucket = at.name.map(|name| name.id().to_owned()).unwrap_or_default();
        match (verb, service.send(call.clone()).await) {
            (Verb::Create | Verb::Update, Ok(reply)) if at.spec["retentionPolicy"]["isLocked"] == true => {
                let Bucket { retention_policy, metageneration: if_metageneration_match, .. } = reply.decode()?;
                let lock = LockRetentionPolicyRequest { bucket, if_metageneration_match, user_project: None };
                let is_open = retention_policy.is_some_and(|policy| !policy.is_locked());
                if is_open { service.send(Call::new(LOCK, &lock)).await } else { Ok(reply) }
            }
            (Verb::Delete, Err(error)) if error.code == Code::Aborted && at.force_destroy => {
                delete_objects(bucket, service).await?;
                service.send(call).await
            }
            (Verb::Delete, Err(error)) if error.code == Code::Aborted => {
                let remedy = "To have its objects deleted too, set the annotation force-destroy to true.";
                Err(CallError::new(Code::FailedPrecondition, format!("{} {remedy}", error.message)))
            }
            (_, outcome) => outcome,
        }
    }
}

async fn delete_objects(bucket: String, service: &dyn Service) -> Result<(), CallError> {
    let mut list = ListObjectsRequest { bucket, versions: Some(true), ..Default::default() };
    loop {
        let page: Objects = service.send(Call::new(LIST_OBJECTS, &list)).await?.decode()?;
        for item in page.items {
            let (bucket, object) = (list.bucket.clone(), item.name.unwrap_or_default());
            let delete = DeleteObjectRequest { bucket, object, generation: item.generation, ..Default::default() };
            // An object that has gone meanwhile must not pass for the bucket having gone.
            let outcome = service.send(Call::new(DELETE_OBJECT, &delete)).await;
            outcome.err().filter(|error| error.code != Code::NotFound).map_or(Ok(()), Err)?;
        }
        let Some(token) = page.next_page_token.filter(|token| !token.is_empty()) else { return Ok(()) };
        list.page_token = Some(token);
    }
}
