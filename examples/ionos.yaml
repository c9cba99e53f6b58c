# An IONOS cluster with private nodes, an audit log, and a pool that reaches a database on a private LAN.
kind: Cluster
name: ledger
labels: {env: prod, team: finance}
spec:
  account: ionos
  region: de/txl
  version: "1.34"
  deletion_protection: true
  endpoint:
    allowed_cidrs: [203.0.113.0/24, 198.51.100.7]
  maintenance_window: {days: [sunday], time: "02:00"}
  ionos:
    private_nodes: true
    nat_gateway_ip: 203.0.113.40  # reserved in de/txl
    node_subnet: 192.168.0.0/16
    audit_bucket: ledger-audit
---
kind: NodePool
cluster: ledger
name: apps
# IONOS fixes a pool's hardware, so a change to it takes a successor.
policy: {allow_replace: true}
spec:
  autoscaling: {min: 2, max: 8}
  zones: [ZONE_1]
  machine:
    cores: 4
    memory_gib: 16
    system_disk: {type: SSD, size_gib: 120}
  node_labels: {role: apps}
  node_annotations: {example.com/owner: finance}
  maintenance_window: {days: [sunday], time: "04:00"}
  ionos:
    datacenter_id: 5d0c6f0e-7a41-4b7c-9d55-0a1b2c3d4e5f
    server_type: VCPU
    lans:
      - id: 2
        routes: [{network: 10.20.0.0/16, gateway_ip: 10.7.0.1}]
