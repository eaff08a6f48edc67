kind: DLPDeidentifyTemplate
message: google.privacy.dlp.v2.DeidentifyTemplate
crd: {flatStatus: true, version: v1beta1}
addedFields:
  location_id: {description: The location in the resource's name., text: "{location}"}
methods:
  create: {request: {location_id: none}}
fields:
  KmsWrappedCryptoKey.crypto_key_name: {ref: {kind: KMSCryptoKey}}
  PrimitiveTransformation.redact_config: {type: json}
  PrimitiveTransformation.replace_with_info_type_config: {type: json}
  UnwrappedCryptoKey.key: {type: string, secret: true}
  deidentify_config.transformation_error_handling.leave_untransformed: {type: json}
  deidentify_config.transformation_error_handling.throw_error: {type: json}
