kind: DiscoveryEngineSampleQuerySet
message: google.cloud.discoveryengine.v1beta.SampleQuerySet
crd: {group: discoveryengine}
