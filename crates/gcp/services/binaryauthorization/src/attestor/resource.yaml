kind: BinaryAuthorizationAttestor
message: google.cloud.binaryauthorization.v1.Attestor
crd: {flatStatus: true, version: v1beta1}
fields:
  user_owned_grafeas_note: {name: userOwnedDrydockNote}
  user_owned_grafeas_note.note_reference: {name: noteRef, ref: {kind: ContainerAnalysisNote, expand: "projects/{project}/notes/{note}"}, immutable: true}
status: {user_owned_grafeas_note: {name: userOwnedDrydockNote}}
