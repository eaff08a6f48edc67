# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeFutureReservation
message: google.cloud.compute.v1.FutureReservation
crd: {version: v1alpha1}
acronyms: [CPU, GB, ID]
identity: {variables: {zone: {name: location}}}
methods: {extra: [google.cloud.resourcemanager.v3.Projects.GetProject]}
mask: {descend: [specific_sku_properties.instance_properties, time_window]}
fields:
  auto_created_reservations_duration:
    sentOnlyOnEdit: true
    excludes: [auto_created_reservations_delete_time]
    because: it reads as a time
  auto_delete_auto_created_reservations: {sentOnlyOnEdit: true}
  share_settings.project_map: {entries: {key: keyRef, value: value, ref: {kind: Project, format: "{id}", takesApiVersion: true}}}
  share_settings.project_map.project_id: {name: projectIDRef, ref: {kind: Project, format: "{id}"}}
  time_window.duration: {sentOnlyOnEdit: true, excludes: [end_time], because: it reads as an end time}
