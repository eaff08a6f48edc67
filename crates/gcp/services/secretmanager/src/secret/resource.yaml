kind: SecretManagerSecret
message: google.cloud.secretmanager.v1.Secret
crd: {version: v1beta1}
identity: {legacyStatusField: name}
fields:
  CustomerManagedEncryption.kms_key_name: {ref: {kind: KMSCryptoKey}}
  labels: {}
  replication.automatic: {also: [{name: automatic, type: boolean}], name: auto}
  topics.name: {name: topicRef, ref: {kind: PubSubTopic}}
  version_aliases: {itemType: string, sentAfterCreate: true}
  rotation.next_rotation_time: {advancesBy: rotation_period}
  topics: {unordered: true}
  ttl: {sentOnlyOnEdit: true}
status:
  name: {moveTo: name}
  version_aliases: {itemType: string}
