{{- /* Each service has roles and bindings of the same names. Their rules are joined. */ -}}
{{- if .Values.rbac.create }}
{{- $files := .Subcharts.kinds.Files }}
{{- $joined := dict }}
{{- range $path, $_ := $files.Glob (printf "services/%s.json" (include "krmgen.services" .)) }}
  {{- $text := $files.Get $path | replace "@NAME@" (include "krmgen.name" $) }}
  {{- $text = $text | replace "@NAMESPACE@" $.Release.Namespace | replace "@ACCOUNT@" (include "krmgen.account" $) }}
  {{- range $object := (mustFromJson $text).roles }}
    {{- $key := printf "%s/%s" $object.kind $object.metadata.name }}
    {{- if and (hasKey $joined $key) $object.rules }}
      {{- $_ := set $object "rules" (concat (get $joined $key).rules $object.rules) }}
    {{- end }}
    {{- $_ := set $joined $key $object }}
  {{- end }}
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
