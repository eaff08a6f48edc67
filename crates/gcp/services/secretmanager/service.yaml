regionalEndpoint: "secretmanager.{location}.rep.googleapis.com"
