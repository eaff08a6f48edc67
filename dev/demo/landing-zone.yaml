apiVersion: resourcemanager.cnrm.cloud.google.com/v1beta1
kind: Project
metadata: {name: shop-prod}
spec:
  name: Shop
  organizationRef: {external: "123456789012"}
---
apiVersion: compute.cnrm.cloud.google.com/v1beta1
kind: ComputeNetwork
metadata:
  name: shop
  annotations: {cnrm.cloud.google.com/project-id: shop-prod}
spec:
  autoCreateSubnetworks: false
---
apiVersion: compute.cnrm.cloud.google.com/v1beta1
kind: ComputeSubnetwork
metadata:
  name: nodes
  annotations: {cnrm.cloud.google.com/project-id: shop-prod}
spec:
  region: europe-west1
  ipCidrRange: 10.10.0.0/20
  networkRef: {name: shop}
---
apiVersion: container.cnrm.cloud.google.com/v1beta1
kind: ContainerCluster
metadata:
  name: web
  annotations: {cnrm.cloud.google.com/project-id: shop-prod}
spec:
  location: europe-west1
  initialNodeCount: 1
  networkRef: {name: shop}
  subnetworkRef: {name: nodes}
---
apiVersion: sql.cnrm.cloud.google.com/v1beta1
kind: SQLInstance
metadata:
  name: orders
  annotations: {cnrm.cloud.google.com/project-id: shop-prod}
spec:
  region: europe-west1
  databaseVersion: POSTGRES_16
  settings: {tier: db-custom-2-7680}
---
apiVersion: iam.cnrm.cloud.google.com/v1beta1
kind: IAMServiceAccount
metadata:
  name: storefront
  annotations: {cnrm.cloud.google.com/project-id: shop-prod}
spec:
  displayName: Storefront
---
apiVersion: iam.cnrm.cloud.google.com/v1beta1
kind: IAMPolicyMember
metadata: {name: storefront-reads-orders}
spec:
  role: roles/cloudsql.client
  memberFrom: {serviceAccountRef: {name: storefront}}
  resourceRef: {kind: Project, name: shop-prod}
