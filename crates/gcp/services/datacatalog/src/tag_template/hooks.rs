//! See journals/datacatalog.md.

use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};
use prost_types::FieldMask;

use crate::pb::{self, field_type::TypeDecl};

const GET: &str = "google.cloud.datacatalog.v1.DataCatalog.GetTagTemplate";
const CREATE_FIELD: &str = "google.cloud.datacatalog.v1.DataCatalog.CreateTagTemplateField";
const UPDATE_FIELD: &str = "google.cloud.datacatalog.v1.DataCatalog.UpdateTagTemplateField";
const FIELDS: &str = "fields";

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = pb::TagTemplate;

    /// Deleting a field deletes its value from every tag, which an edit of a manifest should not do.
    fn guard(
        &self,
        context: Context<'_>,
        verb: Verb,
        desired: Option<&pb::TagTemplate>,
        actual: Option<&pb::TagTemplate>,
    ) -> Result<(), String> {
        let (Verb::Update, Some(desired), Some(actual)) = (verb, desired, actual) else { return Ok(()) };
        match actual.fields.keys().find(|id| !desired.fields.contains_key(*id)) {
            Some(id) if !context.spec[FIELDS].is_null() => Err(format!(
                "spec.fields lacks {id:?}, and deleting that field would delete its value from every tag; \
                 put it back, or delete it with the service's own tools"
            )),
            _ => Ok(()),
        }
    }

    /// UpdateTagTemplate does not change `fields`: each of them has methods of its own.
    async fn send(&self, _: Context<'_>, verb: Verb, call: Call, service: &dyn Service) -> Result<Reply, CallError> {
        if verb != Verb::Update {
            return service.send(call).await;
        }
        let request: pb::UpdateTagTemplateRequest = call.decode()?;
        let paths = request.update_mask.unwrap_or_default().paths;
        let (fields, others): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| path == FIELDS);
        if !fields.is_empty() {
            let desired = request.tag_template.unwrap_or_default();
            let read = service.send(Call::new(GET, &pb::GetTagTemplateRequest { name: desired.name.clone() })).await?;
            for write in field_writes(desired, &read.decode()?) {
                service.send(write).await?;
            }
            if others.is_empty() {
                return Ok(read);
            }
        }
        let mask = Some(FieldMask { paths: others });
        service.send(call.edit(|request: &mut pb::UpdateTagTemplateRequest| request.update_mask = mask)?).await
    }
}

/// A call for each field that is new or differs.
fn field_writes(desired: pb::TagTemplate, actual: &pb::TagTemplate) -> Vec<Call> {
    let write = |(id, field): (String, pb::TagTemplateField)| {
        let Some(old) = actual.fields.get(&id) else {
            let request = pb::CreateTagTemplateFieldRequest {
                parent: desired.name.clone(),
                tag_template_field_id: id,
                tag_template_field: Some(field),
            };
            return Some(Call::new(CREATE_FIELD, &request));
        };
        let paths = changed_paths(&field, old);
        if paths.is_empty() {
            return None;
        }
        let request = pb::UpdateTagTemplateFieldRequest {
            name: format!("{}/fields/{id}", desired.name),
            tag_template_field: Some(field),
            update_mask: Some(FieldMask { paths }),
        };
        Some(Call::new(UPDATE_FIELD, &request))
    };
    desired.fields.into_iter().filter_map(write).collect()
}

fn changed_paths(new: &pb::TagTemplateField, old: &pb::TagTemplateField) -> Vec<String> {
    let is_enum = matches!(new.r#type, Some(pb::FieldType { type_decl: Some(TypeDecl::EnumType(_)) }));
    let paths = [
        ("display_name", new.display_name != old.display_name),
        ("description", new.description != old.description),
        ("is_required", new.is_required != old.is_required),
        ("order", new.order != old.order),
        // Only an enum can change. The service refuses any other change of type, and says so.
        (if is_enum { "type.enum_type" } else { "type" }, new.r#type != old.r#type),
    ];
    paths.into_iter().filter(|(_, differs)| *differs).map(|(path, _)| path.to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn template(fields: &[(&str, &str)]) -> pb::TagTemplate {
        let field = |title: &str| pb::TagTemplateField { display_name: title.into(), ..Default::default() };
        let fields = fields.iter().map(|(id, title)| ((*id).to_owned(), field(title))).collect();
        pb::TagTemplate { name: "tagTemplates/books".into(), fields, ..Default::default() }
    }

    #[test]
    fn only_new_and_changed_fields_are_written() {
        let desired = template(&[("added", "A"), ("changed", "New"), ("same", "S")]);
        let writes = field_writes(desired.clone(), &template(&[("changed", "Old"), ("same", "S")]));
        let create = pb::CreateTagTemplateFieldRequest {
            parent: "tagTemplates/books".into(),
            tag_template_field_id: "added".into(),
            tag_template_field: Some(desired.fields["added"].clone()),
        };
        let update = pb::UpdateTagTemplateFieldRequest {
            name: "tagTemplates/books/fields/changed".into(),
            tag_template_field: Some(desired.fields["changed"].clone()),
            update_mask: Some(FieldMask { paths: vec!["display_name".into()] }),
        };
        assert!(writes == [Call::new(CREATE_FIELD, &create), Call::new(UPDATE_FIELD, &update)]);
    }
}
