kind: FarmCurfew
message: example.farm.v1.Curfew
identity:
  patterns: ["projects/{project}/herds/{herd}"]
  id: client
  fields: {subject: {text: "herds/{id}"}}
methods:
  get: {request: &which {resource: parent, subject: {text: "herds/{id}"}}}
  create: &set {name: SetCurfew, request: {resource: parent}}
  update: *set
  delete: {name: ClearCurfew, request: *which}
absentWhen: {unset: [hour, all_day]}
