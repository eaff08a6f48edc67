kind: AwkwardLinked
message: awkward.v1.Linked
methods: {create: true}
crd: {flatStatus: true}
fields:
  plain: {ref: false, resourceName: true}
  target:
    ref: {kind: AwkwardMaps, otherKinds: [AwkwardMoved], valueFrom: [status.serial], format: "{id}"}
    also: [{name: tenantRef, ref: {kind: Tenant, expand: "tenants/{tenant}"}}, {name: targetName}]
  short: {expand: "maps/{map}"}
  link: {unwrap: uri, ref: true}
  peers: {ref: {kind: AwkwardLinked}}
  password: {basicAuth: {name: secretRef, username: user}}
  key: {secret: true, unreadable: true}
  token: {secret: true, type: string}
  rules: {listKey: [uri], validate: {maxItems: 9}}
  tags: {unordered: true, validate: {pattern: "^[a-z]*$", minLength: 1, maxLength: 20, minItems: 1}}
  annotations: {serviceKeys: [system-*]}
  replicas: {validate: {minimum: 0, maximum: 5}, onRemove: keep, description: "Says */ and \"more\"."}
  region: {required: true, immutable: true, default: north}
  state: {outputOnly: true}
  debug: {omit: internal, because: only its owners can read it}
  later: {omit: notYetTriaged, because: it shows the category}
  session.hint: {secret: true}
  loose: {schemaless: true}
