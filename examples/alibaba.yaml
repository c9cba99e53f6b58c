# An ACK Pro cluster whose pods have VPC addresses, with a prepaid base load and spot machines for peaks.
kind: Cluster
name: checkout-shanghai
labels: {env: prod, team: checkout}
spec:
  account: alibaba
  region: cn-shanghai
  version: "1.35"
  tier: ack.pro.small
  network:
    vpc_id: vpc-uf6a2b3c4d5e6f7g8h9i0
    subnet_ids: [vsw-uf6nodes0zone0b000001, vsw-uf6nodes0zone0e000002]
    # Terway takes pod addresses from these vSwitches: one in each zone of the nodes.
    mode: terway-eniip
    pod_subnet_ids: [vsw-uf6pods00zone0b000003, vsw-uf6pods00zone0e000004]
    service_cidr: 172.21.0.0/20
  autoscaler:
    utilization_percent: 60
    scale_down_unneeded_time: 15m
  # 02:00 on Wednesday in Shanghai.
  maintenance_window: {days: [tuesday], time: "18:00", duration: 4h}
  tags: {cost-center: cc-4821}
  alibaba:
    nat_gateway: true
    timezone: Asia/Shanghai
    service_account_roles: true
    auto_upgrade: {enabled: true, channel: patch}
    # The control plane's logs would otherwise outlive the cluster, and be billed.
    delete_options: {SLS_ControlPlane: delete}
---
kind: NodePool
cluster: checkout-shanghai
name: base
spec:
  size: 2
  subnet_ids: [vsw-uf6nodes0zone0b000001, vsw-uf6nodes0zone0e000002]
  machine:
    type: ecs.g7.xlarge
    os: AliyunLinux3ContainerOptimized
    system_disk: {type: cloud_essd, size_gib: 60}
    data_disks:
      - {type: cloud_essd, size_gib: 200, encrypted: true, mount: {path: /data, file_system: xfs}}
    login: {key_pair: ops}
    # ACK never releases prepaid machines: they outlive the pool.
    billing: {mode: prepaid, period_months: 12, auto_renew: true, renewal_months: 1}
  alibaba:
    multi_zone_policy: BALANCE
---
kind: NodePool
cluster: checkout-shanghai
name: peak
spec:
  autoscaling: {min: 0, max: 20}
  subnet_ids: [vsw-uf6nodes0zone0b000001, vsw-uf6nodes0zone0e000002]
  machine:
    type: ecs.c7.2xlarge
    fallback_types: [ecs.c6.2xlarge, ecs.g7.2xlarge]
    system_disk: {type: cloud_essd, size_gib: 40}
    login: {key_pair: ops}
    billing: {mode: spot, max_price: 0.8}
  node_labels: {capacity: spot}
  taints: [{key: capacity, value: spot, effect: NoSchedule}]
  alibaba:
    multi_zone_policy: COST_OPTIMIZED
---
# A server that you already have. Joining reinstalls it; deleting this record only detaches it.
kind: Node
cluster: checkout-shanghai
name: reporting
spec:
  server_id: i-uf6a2b3c4d5e6f7g8h9i
  erase_disks: true
  machine:
    login: {key_pair: ops}
  node_labels: {role: reporting}
---
kind: Addon
cluster: checkout-shanghai
name: logtail-ds
spec:
  values: {IngressDashboardEnabled: "true", sls_project_name: checkout-logs}
