regionalEndpoint: "modelarmor.{location}.rep.googleapis.com"
