kind: ManagedKafkaTopic
message: google.cloud.managedkafka.v1.Topic
crd: {otherVersions: [v1alpha1], version: v1beta1}
identity: {variables: {location: {}, project: {}}}
