kind: APIKeysKey
message: google.api.apikeys.v2.Key
identity: {variables: {location: {default: global}}}
