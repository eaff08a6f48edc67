rule_files: [alerts.yaml]
evaluation_interval: 5m
tests:
  - name: a healthy manager raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="shop/library-manager"}', values: 1x180}
      - {series: 'krmgen_objects{job="shop/library-manager", kind="LibraryBook", reason="UpToDate"}', values: 9x180}
      - {series: 'krmgen_objects{job="another", kind="LibraryBook", reason="UpdateFailed"}', values: 1x180}
      - {series: 'krmgen_queue_depth{job="shop/library-manager", priority="resync"}', values: 50x180}
      - {series: 'krmgen_drift_total{job="shop/library-manager", kind="LibraryBook"}', values: 7x180}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 3h, exp_samples: []}
  - name: each fault raises its alert
    interval: 1m
    input_series:
      - {series: 'up{job="shop/library-manager"}', values: 0x180}
      - {series: 'krmgen_objects{job="shop/library-manager", kind="LibraryBook", reason="UpdateFailed"}', values: 1x180}
      - {series: 'krmgen_objects{job="shop/library-manager", kind="LibraryBook", reason="DependencyNotFound"}', values: 1x180}
      - {series: 'krmgen_objects{job="shop/library-manager", kind="LibraryBook", reason="AwaitingApproval"}', values: 1x180}
      - {series: 'krmgen_queue_depth{job="shop/library-manager", priority="changed"}', values: 50x180}
      - {series: 'krmgen_held_back{job="shop/library-manager", limit="quota", service="example.com"}', values: 50x180}
      - {series: 'krmgen_drift_total{job="shop/library-manager", kind="LibraryBook"}', values: 0+1x180}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 3h
        exp_samples:
          - {labels: '{alertname="KrmgenManagerDown"}', value: 1}
          - {labels: '{alertname="KrmgenObjectsFailing"}', value: 1}
          - {labels: '{alertname="KrmgenObjectsWaiting"}', value: 1}
          - {labels: '{alertname="KrmgenApprovalWaiting"}', value: 1}
          - {labels: '{alertname="KrmgenQueueBacklog"}', value: 1}
          - {labels: '{alertname="KrmgenServiceBacklog"}', value: 1}
          - {labels: '{alertname="KrmgenRepeatedDrift"}', value: 1}
