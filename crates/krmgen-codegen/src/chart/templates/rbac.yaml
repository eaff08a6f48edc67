{{- /* Each service has roles and bindings of the same names. Their rules are joined. */ -}}
{{- if .Values.rbac.create }}
{{- $files := .Subcharts.kinds.Files }}
{{- $name := include "krmgen.name" . }}
{{- $account := include "krmgen.account" . }}
{{- $joined := dict }}
{{- $sensitive := list }}
{{- range $path, $_ := $files.Glob (printf "services/%s.json" (include "krmgen.services" .)) }}
  {{- $text := $files.Get $path | replace "@NAME@" $name }}
  {{- $service := $text | replace "@NAMESPACE@" $.Release.Namespace | replace "@ACCOUNT@" $account | mustFromJson }}
  {{- $sensitive = concat $sensitive (ternary $service.sensitive $service.sensitiveWithOutputs (empty $.Values.rbac.outputs)) }}
  {{- range $object := $service.roles }}
    {{- $key := printf "%s/%s" $object.kind $object.metadata.name }}
    {{- if and (hasKey $joined $key) $object.rules }}
      {{- $_ := set $object "rules" (concat (get $joined $key).rules $object.rules) }}
    {{- end }}
    {{- $_ := set $joined $key $object }}
  {{- end }}
{{- end }}
{{- /* A manager of one namespace needs only its Secrets, unless a tenant may refer to those of another. */}}
{{- if and $sensitive .Values.manager.namespace (not .Values.tenants) }}
  {{- $metadata := dict "name" (printf "%s-secrets" $name) "namespace" .Values.manager.namespace }}
  {{- $version := "rbac.authorization.k8s.io/v1" }}
  {{- $_ := set $joined "Role/secrets" (dict "apiVersion" $version "kind" "Role" "metadata" $metadata "rules" $sensitive) }}
  {{- $role := dict "apiGroup" "rbac.authorization.k8s.io" "kind" "Role" "name" $metadata.name }}
  {{- $subjects := list (dict "kind" "ServiceAccount" "namespace" .Release.Namespace "name" $account) }}
  {{- $_ := set $joined "RoleBinding/secrets" (dict "apiVersion" $version "kind" "RoleBinding" "metadata" $metadata "roleRef" $role "subjects" $subjects) }}
{{- else }}
  {{- $role := get $joined (printf "ClusterRole/%s" $name) }}
  {{- $_ := set $role "rules" (concat $role.rules $sensitive) }}
{{- end }}
{{- range $object := $joined }}
  {{- if $object.rules }}
    {{- $_ := set $object "rules" (uniq $object.rules) }}
  {{- end }}
  {{- $labels := merge (include "krmgen.labels" $ | fromYaml) ($object.metadata.labels | default dict) }}
  {{- $_ := set $object.metadata "labels" $labels }}
---
{{ toYaml $object }}
{{- end }}
{{- end }}
