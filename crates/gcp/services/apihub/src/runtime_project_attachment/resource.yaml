kind: APIHubRuntimeProjectAttachment
message: google.cloud.apihub.v1.RuntimeProjectAttachment
