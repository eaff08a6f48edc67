# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeReservation
message: google.cloud.compute.v1.Reservation
presets: [selfLinked]
methods:
  extra: [google.cloud.resourcemanager.v3.Projects.GetProject]
  routes:
    - fields: [specific_reservation]
      name: Resize
      request: {reservations_resize_request_resource.specific_sku_count: {field: specific_reservation.count}}
fields:
  description: {immutable: true}
  share_settings.project_map: {entries: {key: keyRef, value: value, ref: {kind: Project, format: "{id}", takesApiVersion: true}}}
  share_settings.project_map.project_id: {name: projectIDRef, ref: {kind: Project, format: "{id}"}}
  specific_reservation.instance_properties: {immutable: true}
  specific_reservation.source_instance_template: {immutable: true}
  specific_reservation_required: {immutable: true}
extraFields:
  spec.specificReservation.inUseCount: {ignored: the service sets it, type: integer}
