apiVersion: v2
name: fleetwright
description: One REST API for managed Kubernetes on Alibaba, Tencent, Huawei, Open Telekom Cloud and IONOS
type: application
version: 0.1.0
appVersion: "0.1.0"
# For the `sleep` action before a stop.
kubeVersion: ">=1.30.0-0"
