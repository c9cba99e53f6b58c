# A TKE cluster whose pods take addresses of the VPC, with a steady pool, a spot pool,
# a server of your own and an add-on.
kind: Cluster
name: payments
labels: {env: prod, team: payments}
spec:
  account: tencent
  region: ap-guangzhou
  version: "1.34"
  tier: L50
  network:
    vpc_id: vpc-7k2m9x4q
    mode: VPC-CNI
    pod_subnet_ids: [subnet-p0d5a1b2]
    service_cidr: 172.21.0.0/20
    proxy_mode: ipvs
  # TKE opens an endpoint once the first node runs.
  endpoint: {private: true, subnet_id: subnet-n0de6a1c}
  autoscaler: {expander: least-waste, scale_down: true, scale_down_unneeded_time: 15m}
  tags: {cost-center: cc-4821}
  tencent:
    static_pod_ips: true
    pod_ip_retention: 10m
    audit: {enabled: true} # The cloud makes the log topic.
    component_args:
      api_server: {max-requests-inflight: "800"}
---
kind: NodePool
cluster: payments
name: services
spec:
  size: 3
  subnet_ids: [subnet-n0de6a1c, subnet-n0de7b2d]
  machine:
    type: S5.LARGE8
    system_disk: {type: CLOUD_BSSD, size_gib: 60}
    # Fleetwright both buys the disk and mounts it.
    data_disks:
      - {type: CLOUD_SSD, size_gib: 200, encrypted: true, mount: {path: /var/lib/containerd, file_system: xfs}}
    security_group_ids: [sg-5e8c1n0d]
    login: {key_pair: skey-0p5k3y9a}
  tencent:
    scaling_group: {subnet_policy: EQUALITY}
---
kind: NodePool
cluster: payments
name: batch
spec:
  autoscaling: {min: 0, max: 20}
  subnet_ids: [subnet-n0de6a1c]
  machine:
    type: SA5.2XLARGE16
    fallback_types: [S5.2XLARGE16] # Tried when the first is sold out.
    billing: {mode: spot, max_price: 0.6}
    security_group_ids: [sg-5e8c1n0d]
    login: {key_pair: skey-0p5k3y9a}
  taints: [{key: workload, value: batch, effect: NoSchedule}]
  tencent:
    scaling_group: {retry_policy: INCREMENTAL_INTERVALS}
---
kind: Node
cluster: payments
name: ledger
spec:
  server_id: ins-l3d9e7r1
  erase_disks: true # Joining reinstalls the server. Deleting this record leaves it running.
  machine:
    login: {key_pair: skey-0p5k3y9a}
  node_labels: {role: ledger}
---
kind: Addon
cluster: payments
name: ingressnginx
spec:
  values:
    controller: {replicaCount: 2}
