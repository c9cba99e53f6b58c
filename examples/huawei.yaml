# A prepaid CCE Turbo cluster on Huawei Cloud, with three masters in zones of CCE's choice.
kind: Cluster
name: payments
labels: {env: prod, team: payments}
spec:
  account: huawei
  region: cn-north-4
  version: "1.34"
  tier: cce.s2.small
  deletion_protection: true
  network:
    vpc_id: 3305eb40-2707-4940-921c-9f335f84a2ca
    subnet_ids: [00e41db7-e56b-4946-bf91-27bb9effd664]
    # Pods take addresses of the VPC. This is the subnet's IPv4 subnet id, not its network id.
    mode: eni
    pod_subnet_ids: [b6c1f0d2-5a3e-4f7b-8c9d-0e1f2a3b4c5d]
  endpoint:
    eip_id: 0c7d5e1a-2b4f-4a6c-9d8e-7f0a1b2c3d4e
    allowed_cidrs: [203.0.113.0/24, 192.168.0.0/16]
  tags: {cost-center: cc-4821}
  cce:
    multi_az: true
    # The order is paid from the account's balance at once.
    billing: {mode: prepaid, period_months: 12, auto_renew: true}
    # Unless told otherwise, CCE keeps the disks of volumes, and bills them.
    cleanup: {disks: delete}
---
kind: NodePool
cluster: payments
name: services
spec:
  size: 3
  zones: [cn-north-4a]
  machine:
    type: c7.xlarge.2
    os: Huawei Cloud EulerOS 2.0
    system_disk: {type: SSD, size_gib: 50}
    data_disks:
      - {type: SSD, size_gib: 100, encrypted: true, kms_key_id: 7a1e9b3c-4d5f-4e6a-8b7c-9d0e1f2a3b4c}
    login: {key_pair: ops}
    post_install: |
      sysctl -w net.core.somaxconn=4096
  cce:
    pod_security_group_ids: [d4e5f6a7-b8c9-4d0e-8f1a-2b3c4d5e6f70]
---
# Spot machines for batch jobs, which the autoscaler grows first.
kind: NodePool
cluster: payments
name: batch
spec:
  autoscaling: {min: 0, max: 20}
  machine:
    type: c7.2xlarge.2
    os: Huawei Cloud EulerOS 2.0
    login: {key_pair: ops}
    billing: {mode: spot}
  taints: [{key: batch, effect: NoSchedule}]
  cce: {priority: 10, scale_down_cooldown: 10m}
---
# Pools autoscale only once this is installed.
kind: Addon
cluster: payments
name: autoscaler
spec:
  values:
    custom: {scaleDownEnabled: true}
---
# This one came with the cluster, and is taken over.
kind: Addon
cluster: payments
name: coredns
spec:
  values:
    flavor: {replicas: 3}
