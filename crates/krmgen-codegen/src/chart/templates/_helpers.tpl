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

{{- /* Who applies the CRDs: "release", "job" or nobody. 3 MB of them take up half of what a release may hold. */ -}}
{{- define "krmgen.crdMethod" -}}
{{- $method := .Values.crds.method | default "auto" -}}
{{- if eq $method "auto" -}}
  {{- $bytes := 0 -}}
  {{- range .Subcharts.kinds.Files.Glob (printf "definitions/%s/*.yaml" (include "krmgen.services" .)) -}}
    {{- $bytes = add $bytes (len .) -}}
  {{- end -}}
  {{- $method = ternary "job" "release" (gt (int $bytes) 3000000) -}}
{{- end -}}
{{- if .Values.crds.install }}{{ $method }}{{ end -}}
{{- end -}}

{{- define "krmgen.image" -}}
image: {{ required "set image to the manager's, which `krmgen image` builds" .Values.image | quote }}
imagePullPolicy: {{ .Values.imagePullPolicy }}
{{- end -}}

{{- /* Where and as whom a Pod runs. */ -}}
{{- define "krmgen.placement" -}}
{{- range $key := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
{{- with get $.Values $key }}
{{ $key }}: {{ toJson . }}
{{- end }}
{{- end }}
securityContext: {{ toJson .Values.podSecurityContext }}
{{- end -}}
