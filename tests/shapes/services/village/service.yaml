iam:
  targets:
    Project: {service: example.village.v1.Village, patterns: ["projects/{project}"]}
  members:
    wardenRef: {kind: VillageWarden, valueFrom: [status.observedState.email], prefix: "user:"}
