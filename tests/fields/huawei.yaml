# Every Huawei field. tests/it/fields.rs explains the stages.
- kind: Cluster
  name: routed
  spec:
    account: huawei
    region: cn-north-4
    type: managed
    version: "1.33"
    tier: cce.s2.small
    cloud_name: routed-cluster
    description: Grüße aus dem Laden
    deletion_protection: true
    hibernated: false
    tags: {team: shop, stage: one}
    network:
      vpc_id: 3305eb40-2707-4940-921c-9f335f84a2ca
      subnet_ids: [00e41db7-e56b-4946-bf91-27bb9effd664]
      mode: vpc-router
      pod_cidrs: [172.20.0.0/16]
      service_cidr: 10.248.0.0/16
      proxy_mode: ipvs
      security_group_id: 11111111-0000-4000-8000-000000000001
    control_plane: {zones: [cn-north-4a, cn-north-4b, cn-north-4c]}
    endpoint: {private: true, allowed_cidrs: [203.0.113.0/24], eip_id: 22222222-0000-4000-8000-000000000001}
    cce:
      master_type: VirtualMachine
      certificate_sans: [api.example.com]
      authentication_mode: authenticating_proxy
      authenticating_proxy:
        ca: "-----BEGIN CERTIFICATE-----\nY2E=\n-----END CERTIFICATE-----\n"
        cert: "-----BEGIN CERTIFICATE-----\nY2VydA==\n-----END CERTIFICATE-----\n"
        private_key: not-a-real-key
      enterprise_project_id: 33333333-0000-4000-8000-000000000001
      cleanup: {disks: delete, shares: try, turbo_shares: keep, buckets: keep, network_interfaces: delete, load_balancers: try}
- kind: Cluster
  name: turbo
  spec:
    account: huawei
    region: cn-north-4
    tier: cce.s2.small
    network:
      vpc_id: 3305eb40-2707-4940-921c-9f335f84a2cb
      subnet_ids: [00e41db7-e56b-4946-bf91-27bb9effd665]
      mode: eni
      pod_subnet_ids: [44444444-0000-4000-8000-000000000001]
    cce:
      multi_az: true
      ipv6: true
      billing: {mode: prepaid, period_months: 12, auto_renew: true}
- kind: NodePool
  cluster: routed
  name: fixed
  spec:
    size: 1
    cloud_name: fixed-pool
    zones: [cn-north-4a]
    subnet_ids: [55555555-0000-4000-8000-000000000001]
    node_labels: {role: web}
    taints: [{key: dedicated, effect: NoSchedule}]
    tags: {team: shop}
    machine:
      type: c6.large.2
      os: EulerOS 2.9
      image_id: 66666666-0000-4000-8000-000000000001
      system_disk: &disk
        type: GPSSD2
        size_gib: 100
        iops: 3000
        throughput_mbps: 125
        encrypted: true
        kms_key_id: 77777777-0000-4000-8000-000000000001
        cce: {passthrough: true, parameters: {useType: docker}}
      data_disks: [*disk, {type: SAS, size_gib: 10}]
      login: {key_pair: ops}
      billing: {mode: spot, max_price: 0.5}
      security_group_ids: [11111111-0000-4000-8000-000000000001]
      placement_group_id: 88888888-0000-4000-8000-000000000001
      role: node-agency
      max_pods: 64
      runtime: docker
      pre_install: date
      post_install: "#!/bin/sh\necho Grüße\n"
    cce:
      server_type: vm
      storage: &storage
        selectors:
          - {name: main, source: evs, disk_type: GPSSD2, size_gib: 100, count: 1, encrypted: true, kms_key_id: 77777777-0000-4000-8000-000000000001}
          - {name: rest}
        groups:
          - name: vgpaas
            managed: true
            selectors: [main]
            spaces: [{name: runtime, percent: 80, runtime_layout: linear}, {name: kubernetes, percent: 20, layout: linear}]
          - {name: vguser, selectors: [rest], spaces: [{name: user, percent: 100, layout: striped, path: /data}]}
- kind: NodePool
  cluster: turbo
  name: elastic
  spec:
    autoscaling: {min: 0, max: 3}
    machine:
      type: c7.large.2
      os: Huawei Cloud EulerOS 2.0
      login: {password: First-passw0rd}
      billing: {mode: prepaid, period_months: 3, auto_renew: true}
    cce:
      scale_down_cooldown: 10m
      priority: 5
      pod_security_group_ids: [11111111-0000-4000-8000-000000000003]
- kind: Node
  cluster: routed
  name: special
  spec:
    cloud_name: special.node
    zone: cn-north-4b
    subnet_id: 55555555-0000-4000-8000-000000000001
    node_labels: {role: db}
    taints: [{key: dedicated, value: db, effect: NoExecute}]
    tags: {team: shop, stage: one}
    machine:
      type: c6.xlarge.2
      os: EulerOS 2.9
      image_id: 66666666-0000-4000-8000-000000000001
      system_disk: *disk
      data_disks: [*disk, {type: SAS, size_gib: 10}]
      login: {key_pair: ops}
      billing: {mode: spot, max_price: 1}
      public_ip: {enabled: true, type: 5_bgp, bandwidth_mbps: 5, charge_mode: traffic}
      placement_group_id: 88888888-0000-4000-8000-000000000001
      role: node-agency
      max_pods: 32
      runtime: containerd
      pre_install: date
      post_install: uptime
    cce: {private_ip: 192.168.0.50, storage: *storage}
- kind: Node
  cluster: turbo
  name: prepaid
  spec:
    zone: cn-north-4a
    machine:
      type: c7.large.2
      os: Huawei Cloud EulerOS 2.0
      login: {password: First-passw0rd}
      billing: {mode: prepaid, period_months: 1, auto_renew: false}
      public_ip: {id: 22222222-0000-4000-8000-000000000003}
- kind: Node
  cluster: routed
  name: attached
  spec:
    server_id: 99999999-0000-4000-8000-000000000001
    erase_disks: true
    cce: {allow_reinstall: true}
    node_labels: {role: batch}
    taints: [{key: batch, effect: PreferNoSchedule}]
    tags: {team: data}
    machine:
      os: EulerOS 2.9
      image_id: 66666666-0000-4000-8000-000000000001
      login: {password: First-passw0rd}
      runtime: docker
      max_pods: 20
      pre_install: date
      post_install: uptime
- kind: Addon
  cluster: routed
  name: metrics
  spec:
    template: metrics-server
    version: 1.3.60
    values: {flavor: {replicas: 3}, custom: {note: first}}
    secret_values: {custom: {token: first-token}}
---
- kind: Cluster
  name: routed
  spec:
    version: "1.34"
    tier: cce.s2.medium
    description: Grown
    deletion_protection: false
    tags: {stage: two}
    network:
      pod_cidrs: [172.20.0.0/16, 172.21.0.0/16]
      security_group_id: 11111111-0000-4000-8000-000000000002
    endpoint: {eip_id: 22222222-0000-4000-8000-000000000002}
    cce: {certificate_sans: [k8s.example.com, 203.0.113.7]}
- kind: Cluster
  name: turbo
  spec:
    tier: cce.s2.large
    network: {pod_subnet_ids: [44444444-0000-4000-8000-000000000001, 44444444-0000-4000-8000-000000000002]}
    cce: {billing: {auto_renew: false}}
- kind: NodePool
  cluster: routed
  name: fixed
  spec:
    size: 2
    cloud_name: renamed
    subnet_ids: [55555555-0000-4000-8000-000000000002]
    node_labels: {role: db}
    taints: [{key: dedicated, value: db, effect: NoExecute}]
    tags: {team: ops}
    machine:
      os: Huawei Cloud EulerOS 2.0
      image_id: 66666666-0000-4000-8000-000000000002
      system_disk: {size_gib: 120}
      data_disks: [{type: SSD, size_gib: 200}]
      login: {key_pair: other}
      security_group_ids: [11111111-0000-4000-8000-000000000002]
      role: other-agency
      runtime: containerd
      pre_install: uptime
      post_install: date
    cce:
      storage:
        selectors: [{name: all}]
        groups: [{name: vgpaas, managed: true, selectors: [all], spaces: [{name: share, percent: 100}]}]
- kind: NodePool
  cluster: turbo
  name: elastic
  spec:
    autoscaling: {min: 1, max: 5}
    machine: {login: {password: Second-passw0rd}}
    cce: {scale_down_cooldown: 0s, priority: 0}
- kind: Node
  cluster: routed
  name: special
  spec:
    cloud_name: renamed.node
    tags: {stage: two}
    machine: {login: {key_pair: other}, public_ip: {bandwidth_mbps: 20}}
    cce: {private_key: not-a-real-key}
- kind: Node
  cluster: turbo
  name: prepaid
  spec:
    machine:
      login: {password: Second-passw0rd}
      billing: {auto_renew: true}
      public_ip: {id: 22222222-0000-4000-8000-000000000004}
- kind: Addon
  cluster: routed
  name: metrics
  spec:
    version: 1.3.104
    values: {flavor: {replicas: 1}}
    secret_values: {custom: {token: second-token}}
---
# Removing.
- kind: Cluster
  name: routed
  spec: {description: "", tags: null, endpoint: {eip_id: ""}, cce: {certificate_sans: []}}
- kind: NodePool
  cluster: routed
  name: fixed
  spec: {node_labels: null, taints: null, tags: null, machine: {pre_install: "", security_group_ids: []}}
- kind: NodePool
  cluster: turbo
  name: elastic
  spec: {autoscaling: null, size: 1}
- kind: Node
  cluster: routed
  name: special
  spec: {tags: null}
- kind: Node
  cluster: turbo
  name: prepaid
  spec: {machine: {public_ip: {id: ""}}}
- kind: Addon
  cluster: routed
  name: metrics
  spec: {values: null, secret_values: {custom: null}}
---
- kind: Cluster
  name: routed
  spec: {hibernated: true}
