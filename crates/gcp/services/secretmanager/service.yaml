regionalEndpoint: "secretmanager.{location}.rep.googleapis.com"
dependencies: {base64: "0.22"}
