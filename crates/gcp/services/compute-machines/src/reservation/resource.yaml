# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeReservation
message: google.cloud.compute.v1.Reservation
presets: [selfLinked]
methods:
  routes:
    - fields: [specific_reservation]
      name: Resize
      request: {reservations_resize_request_resource.specific_sku_count: {field: specific_reservation.count}}
fields:
  description: {immutable: true}
  share_settings.project_map: {name: projectMapValue}
  specific_reservation.instance_properties: {immutable: true}
  specific_reservation.source_instance_template: {immutable: true}
  specific_reservation_required: {immutable: true}
extraFields:
  spec.shareSettings.projectMap:
    type:
      - keyRef: {apiVersion: string, external: string, kind: string, name: string, namespace: string}
        value: {projectIDRef: ref}
    unsupported: give shareSettings.projectMapValue
  spec.specificReservation.inUseCount: {ignored: the service sets it, type: integer}
