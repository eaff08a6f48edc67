# versions: 1.8.0, 1.9.4
# fires: "redis-host" on ConfigMap shop-project/orders
# fires: "restart-on-new-host" on Deployment shop-project/orders
# fires: "cache-flag" on Deployment shop-project/orders
# fires: "debug-log" on Deployment shop-project/orders
---
apiVersion: pubsub.cnrm.cloud.google.com/v1beta1
kind: PubSubTopic
metadata:
  name: orders
  namespace: shop-project
spec: {}
---
apiVersion: pubsub.cnrm.cloud.google.com/v1beta1
kind: PubSubSubscription
metadata:
  name: orders
  namespace: shop-project
spec:
  topicRef:
    name: orders
---
apiVersion: redis.cnrm.cloud.google.com/v1beta1
kind: RedisInstance
metadata:
  name: orders
  namespace: shop-project
spec:
  memorySizeGb: 1
  region: us-central1
  tier: BASIC
---
apiVersion: v1
data:
  REDIS_HOST: "10.0.0.3"
  SUBSCRIPTION: orders
  TOPIC: orders
kind: ConfigMap
metadata:
  name: orders
  namespace: shop-project
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: orders
  namespace: shop-project
spec:
  replicas: 2
  selector:
    matchLabels:
      platform.example.com/backend: orders
  template:
    metadata:
      annotations:
        platform.example.com/redis-host: "10.0.0.3"
      labels:
        platform.example.com/backend: orders
    spec:
      containers:
      - args:
        - --cache=$(REDIS_HOST)
        env:
        - name: LOG_LEVEL
          value: debug
        envFrom:
        - configMapRef:
            name: orders
        image: registry.example.com/orders:1.8.0
        name: app
