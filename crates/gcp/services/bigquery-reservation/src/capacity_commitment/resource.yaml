kind: BigQueryReservationCapacityCommitment
message: google.cloud.bigquery.reservation.v1.CapacityCommitment
crd: {flatStatus: true, group: bigqueryreservation}
identity: {legacyStatusField: name}
status: {name: {}}
extraFields: {spec.enforceSingleAdminProjectPerOrg: {}}
