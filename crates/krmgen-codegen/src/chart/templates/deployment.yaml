{{- $name := include "krmgen.name" . }}
{{- $annotations := deepCopy (.Values.podAnnotations | default dict) }}
{{- $volumes := .Values.extraVolumes | default list }}
{{- $mounts := .Values.extraVolumeMounts | default list }}
{{- if .Values.tenants }}
  {{- /* The file is read at start, so a change must replace the Pods. */}}
  {{- $_ := set $annotations "checksum/tenants" (toYaml .Values.tenants | sha256sum) }}
  {{- $volumes = append $volumes (dict "name" "tenants" "configMap" (dict "name" (printf "%s-tenants" $name))) }}
  {{- $mounts = append $mounts (dict "name" "tenants" "mountPath" "/etc/tenants" "readOnly" true) }}
{{- end }}
{{- /* The manager has no right to watch other kinds, whose CRDs may be in the cluster all the same. */}}
{{- $files := .Subcharts.kinds.Files }}
{{- $kinds := list }}
{{- if lt (len (.Values.services | default list)) (len ($files.Glob "services/*.json")) }}
  {{- range .Values.services }}
    {{- $kinds = concat $kinds (printf "services/%s.json" . | $files.Get | mustFromJson).kinds }}
  {{- end }}
{{- end }}
{{- $shards := list }}
{{- range $selector := .Values.shards.selectors }}
  {{- $shards = append $shards (printf "--selector=%s" $selector) }}
{{- end }}
{{- if gt (int .Values.shards.count) 1 }}
  {{- if $shards }}{{ fail "set shards.count or shards.selectors, not both" }}{{ end }}
  {{- range $index := until (int .Values.shards.count) }}
    {{- $shards = append $shards (printf "--shard=%d/%d" (add1 $index) (int $.Values.shards.count)) }}
  {{- end }}
{{- end }}
{{- range $index, $shard := $shards | default (list "") }}
{{- with $ }}
{{- $name := ternary $name (printf "%s-%d" $name (add1 $index)) (empty $shard) }}
{{- $labels := include "krmgen.labels" . | fromYaml }}
{{- if $shard }}
  {{- $_ := set $labels "app.kubernetes.io/component" (printf "shard-%d" (add1 $index)) }}
{{- end }}
{{- if dig "disruptionBudget" true .Values.AsMap }}
---
{{- /* One Pod at a time, so a standby is left to take over, and a single replica holds up no drain. */}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}
  {{- include "krmgen.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- toYaml $labels | nindent 6 }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  {{- include "krmgen.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- toYaml $labels | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge $labels (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      {{- with $annotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "krmgen.account" . | quote }}
      {{- include "krmgen.placement" . | trim | nindent 6 }}
      {{- with $volumes }}
      volumes:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      containers:
        - name: manager
          {{- include "krmgen.image" . | nindent 10 }}
          args:
            - run
            {{- /* Even one replica overlaps with its successor. */}}
            - --leader-elect
            - --lease-name={{ $name }}
            - {{ printf "--listen=%s:%v" .Values.listen.host .Values.listen.port | quote }}
            {{- with $shard }}
            - {{ quote . }}
            {{- end }}
            {{- with $kinds }}
            - --kinds={{ sortAlpha . | join "," }}
            {{- end }}
            {{- range $flag, $value := .Values.manager }}
            {{- if ne (toString $value) "" }}
            - {{ printf "--%s=%v" (kebabcase $flag) $value | quote }}
            {{- end }}
            {{- end }}
            {{- if .Values.tenants }}
            - --tenants=/etc/tenants/tenants.yaml
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - name: http
              containerPort: {{ .Values.listen.port }}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            {{- toYaml .Values.securityContext | nindent 12 }}
          {{- with $mounts }}
          volumeMounts:
            {{- toYaml . | nindent 12 }}
          {{- end }}
{{- end }}
{{- end }}
