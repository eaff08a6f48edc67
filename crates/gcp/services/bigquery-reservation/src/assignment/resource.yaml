kind: BigQueryReservationAssignment
message: google.cloud.bigquery.reservation.v1.Assignment
crd: {group: bigqueryreservation, otherVersions: [v1alpha1], version: v1beta1}
identity: {variables: {reservation: {ref: {kind: BigQueryReservationReservation}}}}
methods:
  get: {name: ListAssignments}
mask: {only: [scheduling_policy]}
fields:
  assignee: {moveTo: assignee.projectRef, ref: {kind: Project}, also: [{moveTo: assignee.folderRef, ref: {kind: Folder}}, {moveTo: assignee.organizationRef, ref: {expand: "organizations/{organization}"}}]}
