kind: DataLabelingInstruction
message: google.cloud.datalabeling.v1beta1.Instruction
acronyms: [URI]
