{{- if eq (include "krmgen.crdMethod" .) "release" }}
{{- $files := .Subcharts.kinds.Files }}
{{- range $path, $_ := $files.Glob (printf "definitions/%s/*.yaml" (include "krmgen.services" .)) }}
---
{{ $files.Get $path }}
{{- end }}
{{- end }}
