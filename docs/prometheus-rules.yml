# Alerts for TxQueue, for Prometheus's rule_files. Every node reports the same cluster-wide gauges, hence max().
# Where several applications share one Prometheus, add the label that tells them apart to each "by" and "on".
groups:
  - name: txqueue
    rules:
      - alert: TxQueueNodeCannotWork
        expr: txqueue_findings{kind=~"database_down|database_read_only|stalled_worker"} > 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} reports {{ $labels.kind }}"

      - alert: TxQueueBehind
        expr: |
          max by (queue) (txqueue_oldest_age_seconds{state="ready"}) > 300
            unless on (queue) max by (queue) (txqueue_paused) == 1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "A message has waited {{ $value | humanizeDuration }} in {{ $labels.queue }}"

      - alert: TxQueueFailing
        expr: |
          sum by (queue) (rate(txqueue_handled_total{outcome=~"retried|dead"}[5m]))
            / sum by (queue) (rate(txqueue_handled_total{outcome=~"acked|retried|dead"}[5m])) > 0.2
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value | humanizePercentage }} of the deliveries in {{ $labels.queue }} fail"

      - alert: TxQueueDeadLetters
        expr: max by (queue) (txqueue_depth{state="dead"}) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.queue }} has {{ $value }} dead letters"

      - alert: TxQueueLongJob
        expr: max by (queue) (txqueue_oldest_age_seconds{state="running"}) > 3600
        labels: { severity: warning }
        annotations:
          summary: "A job in {{ $labels.queue }} has run for {{ $value | humanizeDuration }}"

      - alert: TxQueueLosingLeases
        expr: sum by (instance) (increase(txqueue_handled_total{outcome="lease_lost"}[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} has lost leases"

      - alert: TxQueueLeftPaused
        expr: max by (queue) (txqueue_paused) == 1
        for: 4h
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.queue }} has been paused for four hours"

      - alert: TxQueueNeedsAttention
        expr: max by (kind) (txqueue_findings{kind=~"connection_limit|stalled_relay|stalled_inbox|abandoned_delivery|no_listener|held_key|abandoned_subscription|old_transaction"}) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "TxQueue reports {{ $labels.kind }}. /actuator/txqueue has the details"
