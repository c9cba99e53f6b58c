# Every Tencent field. tests/it/fields.rs explains the stages.
- kind: Cluster
  name: routed
  spec:
    account: tencent
    region: ap-guangzhou
    type: managed
    version: "1.32"
    tier: L5
    cloud_name: Routed cluster
    description: 生产集群
    deletion_protection: true
    tags: {team: shop, stage: one}
    network: {vpc_id: vpc-abcd1234, mode: GR, pod_cidrs: [172.24.0.0/16], proxy_mode: ipvs}
    endpoint: {public: true, security_group_id: sg-abcd1234, private: true, subnet_id: subnet-abcd1234}
    autoscaler:
      scale_down: true
      expander: least-waste
      max_concurrent_scale_down: 5
      scale_down_delay: 60m
      scale_down_unneeded_time: 15m
      utilization_percent: 40
      ignore_daemon_sets_utilization: true
      skip_nodes_with_local_storage: false
      skip_nodes_with_system_pods: false
    tencent:
      project_id: 1001
      os: tlinux3.1x86_64
      os_edition: GENERAL
      runtime: containerd
      runtime_version: 1.6.9
      node_name_type: lan-ip
      max_pods_per_node: 50
      max_services: 1000
      ignore_cidr_conflict: true
      custom_pod_cidrs: true
      base_pods_per_node: 32
      delete_disks: false
      component_args:
        api_server: {max-requests-inflight: "500", feature-gates: A=true}
        controller_manager: {kube-api-qps: "50"}
        scheduler: {kube-api-qps: "50"}
      service_accounts: {issuer: "https://id.example.com", jwks_uri: "https://id.example.com/keys", anonymous_discovery: true}
      audit: {enabled: true, logset_id: audit-set-1, topic_id: audit-topic-1}
      event_persistence: {enabled: true, logset_id: event-set-1, topic_id: event-topic-1}
      log_agent: {enabled: true, kubelet_root_dir: /data/kubelet}
- kind: NodePool
  cluster: routed
  name: full
  spec:
    size: 2
    cloud_name: full_pool
    deletion_protection: true
    subnet_ids: [subnet-abcd1234]
    node_labels: {role: web}
    node_annotations: {example.com/owner: Zoë}
    taints: [{key: dedicated, effect: NoSchedule}, {key: tier, value: web, effect: NoExecute}]
    tags: {team: shop}
    unschedulable: true
    machine:
      type: S5.MEDIUM4
      fallback_types: [SA5.MEDIUM4]
      os: tlinux3.1x86_64
      runtime: containerd
      max_pods: 64
      system_disk: {type: CLOUD_SSD, size_gib: 60}
      data_disks:
        - &disk
          type: CLOUD_HSSD
          size_gib: 500
          snapshot_id: snap-abcd1234
          encrypted: true
          kms_key_id: kms-abcd1234
          throughput_mbps: 100
          delete_with_machine: false
          mount: {path: /data, file_system: xfs}
      login: {key_pair: skey-abcd1234}
      billing: {mode: prepaid, period_months: 1, auto_renew: true}
      public_ip: {enabled: true, bandwidth_mbps: 10, charge_mode: BANDWIDTH_PACKAGE, bandwidth_package_id: bwp-abcd1234}
      security_group_ids: [sg-abcd1234, sg-efgh5678]
      role: nodes
      placement_group_id: ps-abcd1234
      pre_install: echo before
      post_install: echo after
    tencent:
      instance_name: web
      os_edition: GENERAL
      machine:
        host_name: web
        security_agent: false
        monitoring_agent: false
        runtime_data_path: /data/containerd
        kubelet_args: {image-gc-high-threshold: "80"}
      scaling_group:
        name: web
        project_id: 1001
        cooldown: 120s
        termination_policy: NEWEST_INSTANCE
        retry_policy: INCREMENTAL_INTERVALS
        scaling_mode: WAKE_UP_STOPPED_SCALING
        subnet_policy: EQUALITY
- kind: NodePool
  cluster: routed
  name: a-spot-pool-whose-name-is-too-long
  spec:
    autoscaling: {min: 1, max: 3}
    subnet_ids: [subnet-abcd1234]
    machine:
      type: S5.MEDIUM4
      image_id: img-abcd1234
      data_disks: [{size_gib: 100}]
      login: {password: First-pass1}
      billing: {mode: spot, max_price: 0.5}
      security_group_ids: [sg-abcd1234]
    tencent: {machine: {data_disk_path: /data}}
- kind: Node
  cluster: routed
  name: bought
  spec:
    cloud_name: Bought node
    zone: ap-guangzhou-6
    subnet_id: subnet-abcd1234
    node_labels: {role: db}
    taints: [{key: dedicated, value: db, effect: NoExecute}]
    tags: {team: data}
    unschedulable: true
    machine:
      type: S5.LARGE8
      image_id: img-abcd1234
      max_pods: 32
      system_disk: {type: CLOUD_SSD, size_gib: 60}
      data_disks: [*disk]
      login: {key_pair: skey-abcd1234}
      billing: {mode: prepaid, period_months: 12, auto_renew: true}
      public_ip: &address
        {enabled: true, bandwidth_mbps: 5, charge_mode: BANDWIDTH_PACKAGE, bandwidth_package_id: bwp-abcd1234}
      security_group_ids: [sg-abcd1234]
      role: nodes
      placement_group_id: ps-abcd1234
      post_install: echo after
    tencent:
      machine: &settings
        host_name: db
        security_agent: false
        monitoring_agent: false
        user_data: "#cloud-config"
        data_disk_path: /data
        runtime_data_path: /data/containerd
        kubelet_args: {image-gc-high-threshold: "80"}
- kind: Node
  cluster: routed
  name: spot
  spec:
    zone: ap-guangzhou-6
    subnet_id: subnet-abcd1234
    machine: {type: S5.LARGE8, login: {password: First-pass1}, billing: {mode: spot, max_price: 1}}
- kind: Node
  cluster: routed
  name: expiring
  spec:
    zone: ap-guangzhou-6
    subnet_id: subnet-abcd1234
    machine: {type: S5.LARGE8, login: {key_pair: skey-abcd1234}, billing: {mode: prepaid, period_months: 1}}
    tencent: {machine: {renew_flag: DISABLE_NOTIFY_AND_MANUAL_RENEW}}
- kind: Node
  cluster: routed
  name: attached
  spec:
    server_id: ins-abcd1234
    pool: full
    erase_disks: true
    tags: {team: data}
    machine:
      login: {password: First-pass1}
      security_group_ids: [sg-efgh5678]
      pre_install: echo before
      data_disks: [{type: CLOUD_SSD, size_gib: 100, mount: {path: /data, device: /dev/vdb}}]
- kind: Addon
  cluster: routed
  name: ingress
  spec:
    template: ingressnginx
    version: 1.5.0
    values: {controller: {replicaCount: 2, debug: true}}
    secret_values: {controller: {token: first-token}}
- kind: Cluster
  name: native
  spec:
    account: tencent
    region: ap-shanghai
    network:
      vpc_id: vpc-efgh5678
      mode: VPC-CNI
      pod_subnet_ids: [subnet-abcd1234]
      service_cidr: 172.21.0.0/20
      proxy_mode: kube-proxy-bpf
    tencent: {auto_upgrade_tier: true, image_id: img-abcd1234, static_pod_ips: true, pod_ip_retention: 10m}
- kind: Cluster
  name: dedicated
  spec:
    account: tencent
    region: ap-guangzhou
    type: dedicated
    network: {vpc_id: vpc-abcd1234, pod_cidrs: [172.25.0.0/16], subnet_ids: [subnet-abcd1234, subnet-efgh5678]}
    control_plane:
      size: 5
      zones: [ap-guangzhou-6, ap-guangzhou-7]
      machine:
        type: S5.LARGE8
        max_pods: 32
        system_disk: {type: CLOUD_SSD, size_gib: 60}
        data_disks: [*disk]
        login: {key_pair: skey-abcd1234}
        billing: {mode: prepaid, period_months: 12, auto_renew: true}
        public_ip: *address
        security_group_ids: [sg-abcd1234]
        role: masters
        placement_group_id: ps-abcd1234
        post_install: echo after
    tencent: {custom_pod_cidrs: true, node_name_type: hostname, masters: *settings}
- kind: Cluster
  name: expiring
  spec:
    account: tencent
    region: ap-guangzhou
    type: dedicated
    network: {vpc_id: vpc-abcd1234, mode: CiliumOverlay, pod_cidrs: [172.26.0.0/16], subnet_ids: [subnet-abcd1234]}
    control_plane:
      zones: [ap-guangzhou-6]
      machine: {type: S5.LARGE8, login: {key_pair: skey-abcd1234}, billing: {mode: prepaid, period_months: 1}}
    tencent: {masters: {renew_flag: DISABLE_NOTIFY_AND_MANUAL_RENEW}}
- kind: Cluster
  name: own-masters
  spec:
    account: tencent
    region: ap-guangzhou
    type: dedicated
    network: {vpc_id: vpc-abcd1234, pod_cidrs: [172.27.0.0/16]}
    control_plane: {machine: {login: {password: First-pass1}, pre_install: echo before}}
    tencent: {master_server_ids: [ins-master01, ins-master02, ins-master03], erase_master_disks: true}
---
- kind: Cluster
  name: routed
  spec:
    version: "1.34"
    tier: L50
    cloud_name: Renamed
    description: Second stage
    deletion_protection: false
    tags: {team: web, stage: null}
    endpoint: {security_group_id: sg-efgh5678, subnet_id: subnet-efgh5678}
    autoscaler:
      scale_down: false
      expander: most-pods
      max_concurrent_scale_down: 2
      scale_down_delay: 5m
      scale_down_unneeded_time: 20m
      utilization_percent: 60
      ignore_daemon_sets_utilization: false
      skip_nodes_with_local_storage: true
      skip_nodes_with_system_pods: true
    tencent:
      project_id: 1002
      os: ubuntu22.04x86_64
      runtime: null
      runtime_version: 1.7.28
      acquire_admin_role: true
      component_args:
        api_server: {max-requests-inflight: "600", feature-gates: null}
        controller_manager: null
        scheduler: {kube-api-qps: "60"}
      service_accounts: {issuer: "https://id.example.org", jwks_uri: "https://id.example.org/keys", anonymous_discovery: false}
      audit: {logset_id: audit-set-2, topic_id: audit-topic-2}
      event_persistence: {logset_id: event-set-2, topic_id: event-topic-2}
- kind: NodePool
  cluster: routed
  name: full
  spec:
    size: 3
    cloud_name: renamed_pool
    deletion_protection: false
    subnet_ids: [subnet-efgh5678, subnet-abcd1234]
    node_labels: {role: api}
    node_annotations: null
    taints: null
    tags: {team: web}
    unschedulable: false
    machine:
      fallback_types: []
      os: ubuntu22.04x86_64
      system_disk: {size_gib: 80}
      login: {key_pair: null, password: Second-pass2}
      billing: {period_months: 12, auto_renew: null}
      public_ip: {bandwidth_mbps: 20, bandwidth_package_id: bwp-efgh5678}
      security_group_ids: [sg-efgh5678, sg-abcd1234]
      role: other-nodes
      placement_group_id: ps-efgh5678
      pre_install: echo earlier
      post_install: echo later
    tencent:
      instance_name: api
      os_edition: DOCKER_CUSTOMIZE
      machine:
        host_name: api
        security_agent: true
        monitoring_agent: true
        renew_flag: DISABLE_NOTIFY_AND_MANUAL_RENEW
        runtime_data_path: /data/runtime
        kubelet_args: null
      scaling_group:
        name: api
        project_id: 1002
        cooldown: 10m
        termination_policy: OLDEST_INSTANCE
        retry_policy: NO_RETRY
        scaling_mode: CLASSIC_SCALING
        subnet_policy: PRIORITY
- kind: NodePool
  cluster: routed
  name: a-spot-pool-whose-name-is-too-long
  spec:
    autoscaling: {min: 4, max: 5}
    machine:
      image_id: img-efgh5678
      system_disk: {type: CLOUD_BSSD}
      data_disks: [{size_gib: 200}]
      login: {password: null, key_pair: skey-efgh5678}
      billing: {max_price: 0.75}
      public_ip: {enabled: true, bandwidth_mbps: 1, charge_mode: TRAFFIC_POSTPAID_BY_HOUR}
- kind: Addon
  cluster: routed
  name: ingress
  spec:
    version: 1.5.1
    values: {controller: {replicaCount: 3, debug: null}}
    secret_values: {controller: {token: second-token}}
- kind: Cluster
  name: native
  spec:
    network: {pod_subnet_ids: [subnet-abcd1234, subnet-efgh5678]}
    tencent: {auto_upgrade_tier: false, image_id: img-efgh5678}
---
- kind: Cluster
  name: routed
  spec:
    endpoint: {public: false, security_group_id: null, private: false, subnet_id: null}
    tencent:
      audit: {enabled: false, logset_id: null, topic_id: null}
      event_persistence: {enabled: false, logset_id: null, topic_id: null}
      log_agent: {kubelet_root_dir: /var/lib/kubelet}
- kind: NodePool
  cluster: routed
  name: full
  spec:
    size: null
    autoscaling: {min: 0, max: 2}
    machine: {billing: {mode: spot, period_months: null, max_price: 0.2}}
    tencent: {machine: {renew_flag: null}}
- kind: NodePool
  cluster: routed
  name: a-spot-pool-whose-name-is-too-long
  spec:
    autoscaling: null
    size: 0
    machine: {billing: {mode: on_demand, max_price: null}}
---
- kind: Cluster
  name: routed
  spec:
    tencent: {log_agent: {enabled: false, kubelet_root_dir: null}}
