kind: DLPInspectTemplate
message: google.privacy.dlp.v2.InspectTemplate
crd: {flatStatus: true, version: v1beta1}
addedFields:
  location_id: {description: The location in the resource's name., text: "{location}"}
methods:
  create: {request: {location_id: none}}
fields:
  inspect_config.custom_info_types.stored_type.name: {ref: true}
  inspect_config.custom_info_types.surrogate_type: {type: json}
