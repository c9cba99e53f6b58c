# Every ACK field. tests/it/fields.rs explains the stages.
- kind: Cluster
  name: managed
  spec:
    account: alibaba
    region: cn-hangzhou
    type: managed
    version: "1.34"
    tier: ack.standard
    cloud_name: Shop-生产
    deletion_protection: true
    tags: {team: shop, env: prod}
    network:
      vpc_id: vpc-bp1one
      subnet_ids: [vsw-bp1one]
      mode: flannel
      pod_cidrs: [172.20.0.0/16]
      service_cidr: 172.21.0.0/20
      proxy_mode: iptables
      security_group_id: sg-bp1one
    endpoint: {public: false, private: true}
    autoscaler:
      scale_down: true
      scale_down_delay: 5m
      scale_down_unneeded_time: 1h
      utilization_percent: 57
      gpu_utilization_percent: 100
      expander: random
      scan_interval: 2m
      skip_nodes_with_local_storage: true
      skip_nodes_with_system_pods: false
    alibaba:
      nat_gateway: true
      node_cidr_mask: 25
      resource_group_id: rg-one
      timezone: Asia/Shanghai
      cluster_domain: shop.local
      user_ca: "-----BEGIN CERTIFICATE-----\nMIIB\n-----END CERTIFICATE-----\n"
      service_account_roles: true
      auto_upgrade: {enabled: true, channel: patch}
      disabled_addons: [metrics-server]
      retain_resources: [lb-bp1one]
      delete_options: {SLB: retain, SLS_Data: delete}
- kind: NodePool
  cluster: managed
  name: fixed
  spec:
    size: 1
    cloud_name: Fixed-Pool
    subnet_ids: [vsw-bp1one]
    node_labels: {role: web}
    taints: [{key: dedicated, effect: NoSchedule}]
    tags: {team: shop}
    unschedulable: true
    machine:
      type: ecs.g7.xlarge
      fallback_types: [ecs.g6.xlarge]
      os: AliyunLinux3
      image_id: m-bp1one
      system_disk: {type: cloud_essd, size_gib: 40, encrypted: false, kms_key_id: key-one}
      data_disks:
        - type: cloud_essd
          size_gib: 100
          encrypted: true
          kms_key_id: key-one
          snapshot_id: s-bp1one
          mount: {path: /data, file_system: xfs}
      login: {key_pair: ops}
      billing: {mode: prepaid, period_months: 1, auto_renew: false, renewal_months: 1}
      public_ip: {bandwidth_mbps: 5, charge_mode: PayByTraffic}
      security_group_ids: [sg-bp1one]
      role: shop-nodes
      placement_group_id: ds-bp1one
      max_pods: 64
      runtime: containerd
      pre_install: echo before
      post_install: echo "after, Zoë"
    alibaba:
      cpu_policy: static
      cloud_monitor: true
      multi_zone_policy: BALANCE
      system_disk_performance: PL0
      resource_group_id: rg-one
      management: {enabled: false}
- kind: NodePool
  cluster: managed
  name: elastic
  spec:
    autoscaling: {min: 1, max: 3}
    subnet_ids: [vsw-bp1one]
    machine:
      type: ecs.c7.xlarge
      login: {password: First-pass1}
      billing: {mode: spot, max_price: 0.35}
- kind: Addon
  cluster: managed
  name: detector
  spec:
    template: ack-node-problem-detector
    version: 1.2.26
    values: {sls_project_name: events, limits: {cpu: 1}}
    secret_values: {webhook_token: first-secret}
- kind: Node
  cluster: managed
  name: own
  spec:
    server_id: i-bp1own
    erase_disks: true
    machine: {image_id: m-bp1one, login: {key_pair: ops}, post_install: echo joined}
    node_labels: {role: reporting}
    alibaba: {format_disk: true, keep_instance_name: false, cpu_policy: static}
- kind: Node
  cluster: managed
  name: pooled
  spec:
    server_id: i-bp1pooled
    pool: fixed
    erase_disks: true
    machine: {login: {password: Node-pass1}}
- kind: Cluster
  name: dedicated
  spec:
    account: alibaba
    region: cn-hangzhou
    type: dedicated
    network: {vpc_id: vpc-bp1two, subnet_ids: [vsw-bp1two], pod_subnet_ids: [vsw-bp1pods]}
    control_plane:
      size: 5
      machine:
        type: ecs.g7.xlarge
        os: AliyunLinux3
        image_id: m-bp1one
        system_disk: {type: cloud_ssd, size_gib: 80}
        login: {key_pair: ops}
        billing: {mode: prepaid, period_months: 12, auto_renew: true, renewal_months: 3}
        placement_group_id: ds-bp1one
    alibaba: {public_ssh: true, cpu_policy: static, cloud_monitor: true}
- kind: Cluster
  name: mixed-masters
  spec:
    account: alibaba
    region: cn-beijing
    type: dedicated
    network: {pod_cidrs: [172.20.0.0/16]}
    control_plane:
      zones: [cn-beijing-g, cn-beijing-h]
      machine: {login: {password: Master-pass1}}
    alibaba: {master_types: [ecs.g7.xlarge, ecs.g6.xlarge, ecs.g7.xlarge]}
- kind: Cluster
  name: serverless
  spec:
    account: alibaba
    region: cn-hangzhou
    type: serverless
    tier: ack.pro.small
    maintenance_window: {days: [thursday, monday], time: "03:30"}
    network: {vpc_id: vpc-bp1three, subnet_ids: [vsw-bp1three]}
    endpoint: {public: true}
    alibaba: {service_discovery: [PrivateZone]}
---
- kind: Cluster
  name: managed
  spec:
    version: "1.35"
    tier: ack.pro.xlarge
    cloud_name: renamed
    deletion_protection: false
    tags: {team: checkout, env: null, owner: Zoë}
    maintenance_window: {days: [sunday], time: "22:00", duration: 6h}
    network: {subnet_ids: [vsw-bp1one, vsw-bp1more], security_group_id: sg-bp1two}
    endpoint: {public: true, eip_id: eip-bp1one}
    autoscaler:
      scale_down: false
      scale_down_delay: 20m
      scale_down_unneeded_time: 15m
      utilization_percent: 40
      gpu_utilization_percent: 20
      expander: least-waste
      scan_interval: 30s
      skip_nodes_with_local_storage: false
      skip_nodes_with_system_pods: true
    alibaba:
      resource_group_id: rg-two
      timezone: UTC
      service_account_roles: false
      auto_upgrade: {enabled: false, channel: null}
- kind: NodePool
  cluster: managed
  name: fixed
  spec:
    size: 2
    cloud_name: renamed
    subnet_ids: [vsw-bp1one, vsw-bp1more]
    node_labels: {role: db}
    taints: [{key: dedicated, value: db, effect: NoExecute}]
    tags: {team: checkout}
    unschedulable: false
    machine:
      type: ecs.g8i.xlarge
      fallback_types: [ecs.g7.xlarge, ecs.g6.xlarge]
      os: AliyunLinux3ContainerOptimized
      image_id: m-bp1two
      system_disk: {type: cloud_auto, size_gib: 80, encrypted: true, kms_key_id: key-two}
      data_disks: [{type: cloud_ssd, size_gib: 200}]
      login: {key_pair: oncall}
      billing: {period_months: 12, auto_renew: true, renewal_months: 6}
      public_ip: {bandwidth_mbps: 10, charge_mode: PayByBandwidth}
      security_group_ids: [sg-bp1one, sg-bp1two]
      placement_group_id: ds-bp1two
      pre_install: echo sooner
      post_install: echo later
    alibaba:
      cpu_policy: none
      cloud_monitor: false
      multi_zone_policy: PRIORITY
      system_disk_performance: PL1
      resource_group_id: rg-two
      management: {enabled: true, auto_repair: true, auto_upgrade: false, auto_patch: true}
- kind: NodePool
  cluster: managed
  name: elastic
  spec:
    autoscaling: {min: 2, max: 5}
    machine:
      login: {password: Second-pass2}
      billing: {max_price: 1}
- kind: Addon
  cluster: managed
  name: detector
  spec:
    version: 1.2.29
    values: {limits: {cpu: 2}}
    secret_values: {webhook_token: second-secret}
---
# Removing, and switching between modes.
- kind: Cluster
  name: managed
  spec:
    tags: null
    endpoint: {public: false, eip_id: null}
- kind: NodePool
  cluster: managed
  name: fixed
  spec:
    node_labels: null
    taints: null
    tags: null
    machine:
      fallback_types: []
      data_disks: []
      billing: {period_months: null, renewal_months: null}
    alibaba: {period_weeks: 2, renewal_weeks: 1}
- kind: NodePool
  cluster: managed
  name: elastic
  spec:
    autoscaling: null
    size: 1
    machine:
      billing: {mode: on_demand, max_price: null}
- kind: Addon
  cluster: managed
  name: detector
  spec: {values: null, secret_values: null}
---
- kind: NodePool
  cluster: managed
  name: fixed
  spec:
    machine:
      billing: {period_months: 3}
    alibaba: {period_weeks: null, renewal_weeks: null}
- kind: NodePool
  cluster: managed
  name: elastic
  spec:
    size: null
    autoscaling: {min: 1, max: 2}
