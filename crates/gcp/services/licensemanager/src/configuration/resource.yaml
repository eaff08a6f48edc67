kind: LicenseManagerConfiguration
message: google.cloud.licensemanager.v1.Configuration
fields:
  product: {expand: "projects/{project}/locations/{location}/products/{product}"}
extraFields:
  spec.labels: {type: {"*": string}, ignored: "labels come from metadata.labels, as in Config Connector"}
