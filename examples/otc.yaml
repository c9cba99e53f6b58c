# A CCE cluster on Open Telekom Cloud, with a master in each zone.
kind: Cluster
name: portal
labels: {env: prod, team: portal}
spec:
  account: otc
  region: eu-de
  # OTC has no upgrade API: upgrade in its console first, then raise this.
  version: "1.33"
  tier: cce.s2.small
  control_plane:
    zones: [eu-de-01, eu-de-02, eu-de-03]
  network:
    vpc_id: 5f1c7a52-90be-4c0e-8d5e-2b6f3a9c41d7
    subnet_ids: [a7d2e3b1-64f8-4a95-b0c3-7e1d5f28c946]
    # In this mode, more pod ranges can be added later.
    mode: vpc-router
    pod_cidrs: [172.16.0.0/16]
  tags: {cost-center: cc-4821}
---
kind: NodePool
cluster: portal
name: workers
# OTC changes little of a pool in place, so let a new pool take over when the machine changes.
policy: {allow_replace: true}
spec:
  size: 2
  zones: [eu-de-01]
  machine:
    type: s3.xlarge.2
    os: HCE OS 2.0
    login: {key_pair: ops}
---
# One machine with a fixed address, a public one, and a second data disk mounted at /cache.
kind: Node
cluster: portal
name: gateway
spec:
  zone: eu-de-02
  machine:
    type: s3.large.2
    os: HCE OS 2.0
    data_disks:
      - {type: SSD, size_gib: 100}
      - {type: SAS, size_gib: 500}
    login: {key_pair: ops}
    public_ip: {enabled: true, bandwidth_mbps: 100, charge_mode: traffic}
  node_labels: {role: gateway}
  cce:
    private_ip: 192.168.0.10
    storage:
      selectors:
        - {name: fast, disk_type: SSD}
        - {name: large, disk_type: SAS}
      groups:
        - name: vgpaas
          managed: true
          selectors: [fast]
          spaces: [{name: runtime, percent: 90}, {name: kubernetes, percent: 10}]
        - name: vgcache
          selectors: [large]
          spaces: [{name: user, percent: 100, layout: linear, path: /cache}]
---
# A server that exists already. Joining reinstalls it, and so does leaving.
kind: Node
cluster: portal
name: reused
spec:
  server_id: 9b2f6c1e-3d4a-4e5b-8c7d-6e5f4a3b2c1d
  erase_disks: true
  machine:
    os: HCE OS 2.0
    login: {key_pair: ops}
---
# The version, and the registry values that OTC needs, come from the template.
kind: Addon
cluster: portal
name: metrics-server
