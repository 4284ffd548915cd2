# Scrape each node's --metrics-listen under the job name storey, every 15 seconds.
groups:
  - name: storey
    rules:
      - alert: StoreyNodeDown
        expr: up{job="storey"} == 0
        for: 1m
        labels: {severity: page}
        annotations:
          detect_within: 2m
          repair_within: 15m
          runbook: docs/runbook.md#storeynodedown
      - alert: StoreyDatabaseDown
        expr: max(storey_breaker_open{name="the database"}) == 1
        for: 30s
        labels: {severity: page}
        annotations:
          detect_within: 1m
          repair_within: 10m
          runbook: docs/runbook.md#storeydatabasedown
      - alert: StoreyRequestsFailing
        expr: sum(rate(storey_request_seconds_count{status="5xx"}[2m])) / sum(rate(storey_request_seconds_count[2m])) > 0.01
        for: 2m
        labels: {severity: page}
        annotations:
          detect_within: 5m
          repair_within: 15m
          runbook: docs/runbook.md#storeyrequestsfailing
      - alert: StoreyReadModelsBehind
        expr: max(storey_outbox_lag_seconds{outside="false"}) > 60
        for: 3m
        labels: {severity: page}
        annotations:
          detect_within: 5m
          repair_within: 30m
          runbook: docs/runbook.md#storeyreadmodelsbehind
      - alert: StoreyDependencyDown
        expr: max by (name) (storey_breaker_open{name!="the database"}) == 1
        for: 3m
        labels: {severity: ticket}
        annotations:
          detect_within: 5m
          repair_within: 4h
          runbook: docs/runbook.md#storeydependencydown
      - alert: StoreyOutsideSystemBehind
        expr: max by (consumer) (storey_outbox_lag_seconds{outside="true"}) > 600
        for: 3m
        labels: {severity: ticket}
        annotations:
          detect_within: 15m
          repair_within: 24h
          runbook: docs/runbook.md#storeyoutsidesystembehind
      - alert: StoreyDataDisagrees
        expr: max(storey_counter_drift) + max(storey_outbox_parked) + sum(increase(storey_cache_disagreements_total[1h])) > 0
        for: 1m
        labels: {severity: ticket}
        annotations:
          detect_within: 6h
          repair_within: 24h
          runbook: docs/runbook.md#storeydatadisagrees
