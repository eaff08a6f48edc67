# The namespace's name is also the cloud project's, unless an annotation says otherwise.
apiVersion: v1
kind: Namespace
metadata:
  name: shop-project
---
apiVersion: platform.example.com/v1alpha1
kind: AppBackend
metadata:
  name: orders
  namespace: shop-project
spec:
  image: registry.example.com/orders
  version: 2.1.0
  region: us-central1
  replicas: 2
