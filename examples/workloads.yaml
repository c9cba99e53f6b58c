# A cluster with a namespace, a volume claim, a database, and a storefront that is released blue-green.
kind: Cluster
name: storefront
spec:
  account: ionos
  region: de/fra
  version: "1.34"
---
kind: NodePool
cluster: storefront
name: workers
policy: {allow_replace: true} # Changing the machine makes a new pool, then drains this one.
spec:
  size: 2
  machine: {cores: 2, memory_gib: 4}
  ionos: {datacenter_id: 8e1f9c2d-3b4a-4c6d-9e8f-9a0b1c2d3e4f}
---
kind: Namespace
cluster: storefront
name: shop
spec:
  labels: {team: shop}
---
kind: VolumeClaim
cluster: storefront
namespace: shop
name: orders
spec:
  size_gib: 50
---
kind: Application
cluster: storefront
namespace: shop
name: database
spec:
  secret_environment: {DB_PASSWORD: change-this-password}
  compose: |
    services:
      db:
        image: postgres:17
        environment:
          POSTGRES_PASSWORD: ${DB_PASSWORD:?}
          PGDATA: /data/postgres
        volumes: ["orders:/data"]
    volumes:
      orders: {external: true}
---
kind: Application
cluster: storefront
namespace: shop
name: front
spec:
  strategy: blue_green
  version: v1 # A new version runs beside this one.
  live_version: v1 # It takes the traffic once this names it.
  environment: {TAG: "1.0"}
  secret_environment: {DB_PASSWORD: change-this-password}
  compose: |
    services:
      web:
        image: registry.example.com/shop:${TAG}
        ports: ["80:8080"]
        environment:
          DATABASE_URL: postgres://postgres:${DB_PASSWORD:?}@db/postgres
        deploy: {replicas: 2}
