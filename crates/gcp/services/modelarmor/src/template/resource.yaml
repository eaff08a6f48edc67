kind: ModelArmorTemplate
message: google.cloud.modelarmor.v1.Template
acronyms: [URI]
fields:
  filter_config.sdp_settings.advanced_config.deidentify_template: {ref: true}
  filter_config.sdp_settings.advanced_config.inspect_template: {ref: true}
  labels: {}
