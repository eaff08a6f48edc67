apiVersion: pubsub.cnrm.cloud.google.com/v1beta1
kind: PubSubSubscription
metadata:
  name: billing
spec:
  topicRef: {external: projects/shop/topics/orders}
  filter: attributes.shop = "eu"
