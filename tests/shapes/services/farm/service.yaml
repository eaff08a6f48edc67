# The location is the port, so that a regional call can be tested on loopback.
regionalEndpoint: "127.0.0.1:{location}"
