# Example rules for Prometheus. Gauges that come from the database are the same on every replica,
# so those rules take the maximum.
groups:
  - name: fleetwright
    rules:
      - alert: FleetwrightAbsent
        expr: absent(fleetwright_database_up)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No Fleetwright replica is being scraped.

      - alert: FleetwrightDatabaseDown
        expr: fleetwright_database_up == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot reach PostgreSQL, so its API answers 503 and its workers stand still."

      - alert: FleetwrightRequestsFailing
        expr: |
          sum(rate(fleetwright_requests_total{status=~"5.."}[5m]))
            / sum(rate(fleetwright_requests_total[5m])) > 0.05
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: More than 5% of API requests fail. The log has each one's cause under its request id.

      - alert: FleetwrightShedding
        expr: sum(rate(fleetwright_requests_total{status="429"}[5m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Requests are being turned away. Add API replicas, unless a cloud is throttling look-ups.

      - alert: FleetwrightChangesWaiting
        expr: max(fleetwright_queue_age_seconds{lane="change"}) > 60
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: A change has waited {{ $value | humanizeDuration }} for a worker. Check that workers run.

      - alert: FleetwrightStatusStale
        expr: max(fleetwright_observation_age_seconds) > 900
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A cluster was last read from its cloud {{ $value | humanizeDuration }} ago.

      - alert: FleetwrightPassesAborted
        expr: sum(increase(fleetwright_passes_total{outcome="aborted"}[15m])) > 10
        labels: {severity: warning}
        annotations:
          summary: Workers are losing their leases or cannot record their work. Check the database's latency.

      - alert: FleetwrightCloudFailing
        expr: |
          sum by (provider) (rate(fleetwright_cloud_calls_total{class=~"unreachable|unknown"}[10m]))
            / sum by (provider) (rate(fleetwright_cloud_calls_total[10m])) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: More than a quarter of the calls to {{ $labels.provider }} get no usable answer.

      - alert: FleetwrightCredentialsRejected
        expr: max(max_over_time(fleetwright_keys_rejected[10m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A cloud rejects an account's key. Its clusters have the reason credentials_rejected.

      - alert: FleetwrightThrottled
        expr: max(fleetwright_keys_slowed) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: A cloud keeps throttling a key. Lower the account's rate_limit, or give Fleetwright its own key.

      - alert: FleetwrightResourcesNeedAttention
        expr: max by (kind, provider, phase) (fleetwright_resources{phase=~"failed|missing|stalled"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} of kind {{ $labels.kind }} on {{ $labels.provider }} are {{ $labels.phase }}."
