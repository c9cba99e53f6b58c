# One example of each kind, for the OpenAPI document.
kind: Project
name: shop
spec: {description: The web shop}
---
kind: Account
name: ionos
spec:
  provider: ionos
  credentials: {token: YOUR-IONOS-TOKEN}
---
kind: Cluster
name: shop-frankfurt
labels: {env: prod}
spec:
  account: ionos
  region: de/fra
  version: "1.34"
---
kind: NodePool
cluster: shop-frankfurt
name: workers
spec:
  autoscaling: {min: 2, max: 6}
  machine: {cores: 2, memory_gib: 4}
  node_labels: {role: web}
  ionos: {datacenter_id: 8e1f9c2d-3b4a-4c6d-9e8f-9a0b1c2d3e4f}
---
kind: Node
cluster: shop-beijing
name: batch-1
spec:
  zone: cn-north-4a
  machine:
    type: c6.large.2
    os: Huawei Cloud EulerOS 2.0
    system_disk: {type: SSD, size_gib: 40}
    data_disks: [{type: SSD, size_gib: 100}]
    login: {key_pair: ops}
---
kind: Addon
cluster: shop-beijing
name: metrics-server
spec: {}
---
kind: Namespace
cluster: shop-frankfurt
name: shop
spec:
  labels: {team: shop}
---
kind: VolumeClaim
cluster: shop-frankfurt
namespace: shop
name: uploads
spec: {size_gib: 20}
---
kind: Application
cluster: shop-frankfurt
namespace: shop
name: storefront
spec:
  compose: |
    services:
      web:
        image: nginx:${TAG}
        ports: ["80:80"]
  environment: {TAG: "1.27"}
---
kind: Rollout
name: to-1-35
spec:
  selector: team=shop
  version: "1.35"
  waves:
    - {selector: env=staging, max_parallel: 5, soak: 1h}
    - {selector: env=prod, max_parallel: 2}
