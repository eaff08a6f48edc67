regionalEndpoint: "{region}-dataproc.googleapis.com"
