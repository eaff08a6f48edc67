groups:
  - name: "@JOB@"
    rules:
      - alert: KrmgenManagerDown
        expr: absent(up{job="@JOB@"} == 1)
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: No manager of @JOB@ answers, so nothing is reconciled.
      - alert: KrmgenObjectsFailing
        expr: >-
          sum by (job, kind, reason) (krmgen_objects{job="@JOB@",
          reason=~"UpdateFailed|DeleteFailed|DependencyInvalid|ManagementConflict|OutputFailed|ResourceFailed|DuplicateFound"}) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} objects of {{ $labels.kind }} have the reason {{ $labels.reason }}. Their Ready condition says why."
      - alert: KrmgenObjectsWaiting
        expr: >-
          sum by (job, kind, reason) (krmgen_objects{job="@JOB@",
          reason=~"Updating|Deleting|DependencyNotFound|DependencyNotReady"}) > 0
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: "Objects of {{ $labels.kind }} have had the reason {{ $labels.reason }} for two hours."
      - alert: KrmgenApprovalWaiting
        expr: sum by (job, kind) (krmgen_objects{job="@JOB@", reason="AwaitingApproval"}) > 0
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "{{ $value }} plans for {{ $labels.kind }} wait for approval."
      - alert: KrmgenQueueBacklog
        expr: sum by (job) (krmgen_queue_depth{job="@JOB@", priority="changed"}) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Edited objects have waited for half an hour. The manager's log names the limit that holds them back.
      - alert: KrmgenServiceBacklog
        expr: sum by (job, limit, service) (krmgen_held_back{job="@JOB@", limit=~"quota|service|calls-per-second"}) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} objects wait to call {{ $labels.service }}. The limit is: {{ $labels.limit }}."
      - alert: KrmgenRepeatedDrift
        expr: sum by (job, kind) (increase(krmgen_drift_total{job="@JOB@"}[1h])) >= 3
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: "Something else keeps changing resources of {{ $labels.kind }}."
