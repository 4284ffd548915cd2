# Each trouble begins at 10 minutes. Its alert must be silent until then, and fire within its time to detect.
rule_files: [alerts.yml]
evaluation_interval: 15s
tests:
  - interval: 15s
    input_series:
      - {series: 'up{job="storey", instance="a"}', values: '1x40 0x40'}
    alert_rule_test:
      - {alertname: StoreyNodeDown, eval_time: 10m}
      - alertname: StoreyNodeDown
        eval_time: 12m
        exp_alerts:
          - exp_labels: {job: storey, instance: a, severity: page}
            exp_annotations: {detect_within: 2m, repair_within: 15m, runbook: 'docs/runbook.md#storeynodedown'}
  - interval: 15s
    input_series:
      - {series: 'storey_breaker_open{name="the database"}', values: '0x10 1 0x29 1x40'}
    alert_rule_test:
      - {alertname: StoreyDatabaseDown, eval_time: 10m}
      - alertname: StoreyDatabaseDown
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations: {detect_within: 1m, repair_within: 10m, runbook: 'docs/runbook.md#storeydatabasedown'}
  - interval: 15s
    input_series:
      - {series: 'storey_request_seconds_count{status="2xx"}', values: '0+1000x80'}
      - {series: 'storey_request_seconds_count{status="5xx"}', values: '0+5x40 230+30x40'}
    alert_rule_test:
      - {alertname: StoreyRequestsFailing, eval_time: 10m}
      - alertname: StoreyRequestsFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations: {detect_within: 5m, repair_within: 15m, runbook: 'docs/runbook.md#storeyrequestsfailing'}
  - interval: 15s
    input_series:
      - {series: 'storey_outbox_lag_seconds{outside="false"}', values: '3x40 15+15x40'}
      - {series: 'storey_outbox_lag_seconds{outside="true"}', values: '900x80'}
    alert_rule_test:
      - {alertname: StoreyReadModelsBehind, eval_time: 10m}
      - alertname: StoreyReadModelsBehind
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations: {detect_within: 5m, repair_within: 30m, runbook: 'docs/runbook.md#storeyreadmodelsbehind'}
  - interval: 15s
    input_series:
      - {series: 'storey_breaker_open{name="Redis"}', values: '0x10 1x4 0x25 1x40'}
    alert_rule_test:
      - {alertname: StoreyDependencyDown, eval_time: 10m}
      - alertname: StoreyDependencyDown
        eval_time: 15m
        exp_alerts:
          - exp_labels: {name: Redis, severity: ticket}
            exp_annotations: {detect_within: 5m, repair_within: 4h, runbook: 'docs/runbook.md#storeydependencydown'}
  - interval: 15s
    input_series:
      - {series: 'storey_outbox_lag_seconds{consumer="kafka", outside="true"}', values: '3x40 15+15x80'}
    alert_rule_test:
      - {alertname: StoreyOutsideSystemBehind, eval_time: 10m}
      - alertname: StoreyOutsideSystemBehind
        eval_time: 25m
        exp_alerts:
          - exp_labels: {consumer: kafka, severity: ticket}
            exp_annotations: {detect_within: 15m, repair_within: 24h, runbook: 'docs/runbook.md#storeyoutsidesystembehind'}
  - interval: 15s
    input_series:
      - {series: 'storey_counter_drift', values: '0x40 2x40'}
      - {series: 'storey_outbox_parked', values: '0x80'}
      - {series: 'storey_cache_disagreements_total', values: '0x80'}
    alert_rule_test:
      - {alertname: StoreyDataDisagrees, eval_time: 10m}
      - alertname: StoreyDataDisagrees
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations: {detect_within: 6h, repair_within: 24h, runbook: 'docs/runbook.md#storeydatadisagrees'}
