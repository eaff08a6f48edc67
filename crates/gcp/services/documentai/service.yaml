# yaml-language-server: $schema=../../.krmgen/service.schema.json
regionalEndpoint: "{location}-documentai.googleapis.com"
regionalEndpointExcept: [us]
