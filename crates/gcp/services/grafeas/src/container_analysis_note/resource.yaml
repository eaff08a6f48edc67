kind: ContainerAnalysisNote
message: grafeas.v1.Note
crd: {flatStatus: true, group: containeranalysis, version: v1beta1}
fields:
  related_note_names: {name: relatedNoteNames, ref: {kind: ContainerAnalysisNote, expand: "projects/{project}/notes/{note}"}}
