# The location is the port, so that a regional call can be tested on loopback.
regionalEndpoint: "127.0.0.1:{location}"
# Only barns and stalls have a location, and they turn this back on.
defaults: {regionalEndpoint: false}
