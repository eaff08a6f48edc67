kind: PubSubLiteReservation
message: google.cloud.pubsublite.v1.Reservation
crd: {version: v1beta1}
identity: {variables: {location: {name: region}}}
