# Every IONOS field. tests/it/fields.rs explains the stages.
- kind: Cluster
  name: public
  spec:
    account: ionos
    region: de/fra
    type: managed
    version: "1.34"
    cloud_name: Public_Cluster
    deletion_protection: false
    maintenance_window: {days: [sunday], time: "03:30"}
    endpoint: {public: true, allowed_cidrs: [203.0.113.0/24, 198.51.100.7]}
    ionos: {audit_bucket: audit-logs}
- kind: NodePool
  cluster: public
  name: fixed
  spec:
    size: 2
    cloud_name: Fixed.Pool
    version: "1.33"
    zones: [ZONE_1]
    machine: {cores: 4, memory_gib: 8, system_disk: {type: HDD, size_gib: 50}}
    node_labels: {role: web}
    node_annotations: {example.com/owner: Zoë}
    taints: [{key: dedicated, effect: NoSchedule}]
    maintenance_window: {days: [monday], time: "01:00:30"}
    ionos:
      datacenter_id: 8e1f9c2d-3b4a-4c6d-9e8f-9a0b1c2d3e4f
      cpu_family: INTEL_ICELAKE
      server_type: DedicatedCore
      public_ips: [203.0.113.1, 203.0.113.2, 203.0.113.3]
      lans:
        - {id: 2, dhcp: false, routes: [{network: 10.1.0.0/16, gateway_ip: 10.0.0.1}]}
        - {id: 1}
- kind: Cluster
  name: private
  spec:
    account: ionos
    region: de/txl
    ionos: {private_nodes: true, nat_gateway_ip: 203.0.113.9, node_subnet: 192.168.0.0/16}
- kind: NodePool
  cluster: private
  name: elastic
  spec:
    autoscaling: {min: 1, max: 3}
    machine: {cores: 2, memory_gib: 4}
    ionos: {datacenter_id: 8e1f9c2d-3b4a-4c6d-9e8f-9a0b1c2d3e40, server_type: DedicatedCore}
---
- kind: Cluster
  name: public
  spec:
    version: "1.35"
    cloud_name: renamed
    maintenance_window: {days: [friday], time: "22:00"}
    endpoint: {allowed_cidrs: [192.0.2.0/24]}
    ionos: {audit_bucket: other-logs}
- kind: NodePool
  cluster: public
  name: fixed
  spec:
    size: 3
    version: "1.35"
    node_labels: {role: db}
    node_annotations: {example.com/owner: ops}
    taints: [{key: dedicated, value: db, effect: NoExecute}]
    maintenance_window: {days: [tuesday], time: "02:00"}
    ionos:
      public_ips: [203.0.113.1, 203.0.113.2, 203.0.113.3, 203.0.113.4]
      lans: [{id: 3}]
- kind: NodePool
  cluster: private
  name: elastic
  spec:
    autoscaling: {min: 2, max: 5}
    ionos: {server_type: VCPU}
---
# Removing.
- kind: Cluster
  name: public
  spec:
    endpoint: {allowed_cidrs: []}
    ionos: {audit_bucket: ""}
- kind: NodePool
  cluster: public
  name: fixed
  spec:
    node_labels: null
    node_annotations: null
    taints: null
    ionos: {public_ips: [], lans: []}
