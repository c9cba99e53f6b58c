# Every OTC field. tests/it/fields.rs explains the stages.
- kind: Cluster
  name: routed
  spec:
    account: otc
    region: eu-de
    type: managed
    version: "1.33"
    tier: cce.s2.small
    cloud_name: routed-cluster
    description: Grüße aus dem Laden
    deletion_protection: false
    hibernated: false
    tags: {team: shop, stage: one}
    network:
      vpc_id: 5f1c7a52-90be-4c0e-8d5e-2b6f3a9c41d7
      subnet_ids: [a7d2e3b1-64f8-4a95-b0c3-7e1d5f28c946]
      mode: vpc-router
      pod_cidrs: [172.20.0.0/16]
      service_cidr: 10.248.0.0/16
      proxy_mode: ipvs
      security_group_id: 11111111-0000-4000-8000-000000000001
    control_plane: {zones: [eu-de-01, eu-de-02, eu-de-03]}
    endpoint: {private: true, eip_id: 22222222-0000-4000-8000-000000000001}
    cce:
      master_type: VirtualMachine
      certificate_sans: [api.example.com]
      authentication_mode: authenticating_proxy
      authenticating_proxy:
        ca: "-----BEGIN CERTIFICATE-----\nY2E=\n-----END CERTIFICATE-----\n"
        cert: "-----BEGIN CERTIFICATE-----\nY2VydA==\n-----END CERTIFICATE-----\n"
        private_key: not-a-real-key
      enterprise_project_id: 33333333-0000-4000-8000-000000000001
      billing: {mode: on_demand}
      cleanup: {disks: delete, shares: try, turbo_shares: keep, buckets: keep, network_interfaces: delete, load_balancers: try}
- kind: Cluster
  name: turbo
  spec:
    account: otc
    region: eu-de
    tier: cce.s2.small
    network:
      vpc_id: 5f1c7a52-90be-4c0e-8d5e-2b6f3a9c41d8
      subnet_ids: [a7d2e3b1-64f8-4a95-b0c3-7e1d5f28c947]
      mode: eni
      pod_subnet_ids: [44444444-0000-4000-8000-000000000001]
    cce: {multi_az: true, ipv6: true, pod_subnet_cidr: 192.168.8.0/22}
- kind: NodePool
  cluster: routed
  name: fixed
  spec:
    size: 1
    cloud_name: fixed-pool
    zones: [eu-de-01]
    subnet_ids: [55555555-0000-4000-8000-000000000001]
    node_labels: {role: web}
    taints: [{key: dedicated, effect: NoSchedule}]
    tags: {team: shop}
    machine:
      type: s3.large.2
      os: Ubuntu 22.04
      image_id: 66666666-0000-4000-8000-000000000001
      system_disk: &disk
        type: GPSSD
        size_gib: 100
        encrypted: true
        kms_key_id: 77777777-0000-4000-8000-000000000001
        cce: {parameters: {useType: docker}}
      data_disks: [*disk, {type: SAS, size_gib: 100}]
      login: {key_pair: ops}
      billing: {mode: on_demand}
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
          - {name: main, source: evs, disk_type: GPSSD, size_gib: 100, count: 1, encrypted: true, kms_key_id: 77777777-0000-4000-8000-000000000001}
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
    machine: {type: c7n.large.2, os: HCE OS 2.0, login: {key_pair: ops}}
    cce:
      scale_down_cooldown: 10m
      priority: 5
      pod_security_group_ids: [11111111-0000-4000-8000-000000000003]
- kind: Node
  cluster: routed
  name: special
  spec:
    cloud_name: special-node
    zone: eu-de-02
    subnet_id: 55555555-0000-4000-8000-000000000001
    node_labels: {role: db}
    taints: [{key: dedicated, value: db, effect: NoExecute}]
    tags: {team: shop, stage: one}
    machine:
      type: s3.xlarge.2
      os: EulerOS 2.9
      image_id: 66666666-0000-4000-8000-000000000001
      system_disk: *disk
      data_disks: [*disk, {type: SAS, size_gib: 100}]
      login: {key_pair: ops}
      billing: {mode: on_demand}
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
  name: labelled
  spec:
    zone: eu-de-01
    machine:
      type: c7n.large.2
      os: HCE OS 2.0
      login: {key_pair: ops}
      public_ip: {id: 22222222-0000-4000-8000-000000000003}
    cce: {labels: {rack: a}, annotations: {owner: ops}, public_key: ssh-ed25519 AAAA ops}
- kind: Node
  cluster: routed
  name: attached
  spec:
    server_id: 99999999-0000-4000-8000-000000000001
    erase_disks: true
    cce: {allow_reinstall: true}
    machine: {os: EulerOS 2.9, login: {key_pair: ops}}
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
    tier: cce.s2.medium
    description: Grown
    tags: {stage: two}
    network: {pod_cidrs: [172.20.0.0/16, 172.21.0.0/16]}
    endpoint: {eip_id: 22222222-0000-4000-8000-000000000002}
    cce: {certificate_sans: [k8s.example.com, 203.0.113.7]}
- kind: NodePool
  cluster: routed
  name: fixed
  spec:
    size: 2
    cloud_name: renamed
    node_labels: {role: db}
    taints: [{key: dedicated, value: db, effect: NoExecute}]
    tags: {team: ops}
    machine: {login: {key_pair: other}}
- kind: NodePool
  cluster: turbo
  name: elastic
  spec:
    autoscaling: {min: 1, max: 5}
    cce: {scale_down_cooldown: 0s, priority: 0}
- kind: Node
  cluster: routed
  name: special
  spec:
    cloud_name: renamed-node
    tags: {stage: two}
    machine: {public_ip: {bandwidth_mbps: 20}}
- kind: Node
  cluster: turbo
  name: labelled
  spec: {machine: {public_ip: {id: 22222222-0000-4000-8000-000000000004}}}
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
  spec: {node_labels: null, taints: null, tags: null}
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
  name: labelled
  spec: {machine: {public_ip: {id: ""}}}
- kind: Addon
  cluster: routed
  name: metrics
  spec: {values: null, secret_values: {custom: null}}
---
- kind: Cluster
  name: routed
  spec: {hibernated: true}
