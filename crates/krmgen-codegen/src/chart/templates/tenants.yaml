{{- if .Values.tenants }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "krmgen.name" . }}-tenants
  {{- include "krmgen.metadata" . | nindent 2 }}
data:
  tenants.yaml: |
    {{- toYaml .Values.tenants | nindent 4 }}
{{- end }}
