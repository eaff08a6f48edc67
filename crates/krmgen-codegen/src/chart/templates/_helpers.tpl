{{- /* Template names are shared with a parent chart and its other subcharts, hence the prefix. */ -}}

{{- define "krmgen.name" -}}
{{- $name := ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) (contains .Chart.Name .Release.Name) -}}
{{- $name | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{- define "krmgen.account" -}}
{{- if .Values.serviceAccount.create -}}
{{- .Values.serviceAccount.name | default (include "krmgen.name" .) -}}
{{- else -}}
{{- required "set serviceAccount.name, since serviceAccount.create is false" .Values.serviceAccount.name -}}
{{- end -}}
{{- end -}}

{{- define "krmgen.labels" -}}
app.kubernetes.io/name: {{ .Chart.Name | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "krmgen.metadata" -}}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "krmgen.labels" . | nindent 2 }}
{{- end -}}

{{- /* A glob that matches the names of the chosen services. */ -}}
{{- define "krmgen.services" -}}
{{- if .Values.services -}}
{{- printf "{%s}" (join "," .Values.services) -}}
{{- else -}}
*
{{- end -}}
{{- end -}}
