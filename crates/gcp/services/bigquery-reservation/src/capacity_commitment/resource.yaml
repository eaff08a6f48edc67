kind: BigQueryReservationCapacityCommitment
message: google.cloud.bigquery.reservation.v1.CapacityCommitment
crd: {flatStatus: true, group: bigqueryreservation}
identity: {legacyStatusField: name}
methods:
  create: {request: {enforce_single_admin_project_per_org: {spec: enforceSingleAdminProjectPerOrg}}}
mask: {only: [plan, renewal_plan]}
status: {name: {}}
extraFields: {spec.enforceSingleAdminProjectPerOrg: {}}
