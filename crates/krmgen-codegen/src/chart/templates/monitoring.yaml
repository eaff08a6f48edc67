{{- $name := include "krmgen.name" . }}
{{- $files := .Subcharts.kinds.Files }}
{{- $monitoring := .Values.monitoring | default dict }}
{{- $labels := merge (include "krmgen.labels" . | fromYaml) ($monitoring.labels | default dict) }}
{{- $metadata := dict "name" $name "namespace" .Release.Namespace "labels" $labels }}
{{- /* What the Prometheus Operator calls the targets of a PodMonitor. */}}
{{- $job := $monitoring.job | default (printf "%s/%s" .Release.Namespace $name) }}
{{- if $monitoring.podMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {{ toJson $metadata }}
spec:
  selector:
    matchLabels:
      {{- include "krmgen.labels" . | nindent 6 }}
  podMetricsEndpoints:
    - port: http
      path: /metrics
      relabelings:
        - {action: replace, targetLabel: job, replacement: {{ quote $job }}}
{{- end }}
{{- if $monitoring.alerts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{ toJson $metadata }}
spec:
  {{- $files.Get "monitoring/alerts.yaml" | replace "@JOB@" $job | fromYaml | toYaml | nindent 2 }}
{{- end }}
{{- if $monitoring.dashboard }}
{{- $dashboard := $files.Get "monitoring/dashboard.json" | replace "@JOB@" $job | replace "@NAME@" $name }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-dashboard
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ merge (dict) $labels (dict "grafana_dashboard" "1") | toJson }}
data:
  {{ $name }}.json: {{ $dashboard | replace "@UID@" (sha256sum $job | trunc 32) | quote }}
{{- end }}
