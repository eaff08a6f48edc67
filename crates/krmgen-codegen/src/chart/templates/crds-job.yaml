{{- /* The Job has an account of its own, for as long as it runs, so that the manager never may write a CRD. */ -}}
{{- if eq (include "krmgen.crdMethod" .) "job" }}
{{- $files := .Subcharts.kinds.Files }}
{{- $kinds := list }}
{{- $crds := list }}
{{- range $path, $_ := $files.Glob (printf "services/%s.json" (include "krmgen.services" .)) }}
  {{- $service := $files.Get $path | mustFromJson }}
  {{- $kinds = concat $kinds $service.kinds }}
  {{- $crds = concat $crds $service.crds }}
{{- end }}
{{- $name := printf "%s-crds" (include "krmgen.name" . | trunc 58 | trimSuffix "-") }}
{{- $hook := dict "helm.sh/hook" "pre-install,pre-upgrade" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" }}
{{- $everywhere := dict "name" $name "labels" (include "krmgen.labels" . | fromYaml) "annotations" $hook }}
{{- $here := merge (dict "namespace" .Release.Namespace) $everywhere }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {{ toJson $here }}
{{- if .Values.rbac.create }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{ toJson $everywhere }}
rules:
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: {{ toJson $crds }}
    verbs: [get, create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {{ toJson $everywhere }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ quote $name }}}
subjects: [{kind: ServiceAccount, namespace: {{ quote .Release.Namespace }}, name: {{ quote $name }}}]
{{- end }}
---
apiVersion: batch/v1
kind: Job
metadata: {{ toJson $here }}
spec:
  backoffLimit: 2
  template:
    {{- /* Without the manager's labels, which would make its Pod one of the Deployment's budget and monitor. */}}
    spec:
      restartPolicy: Never
      serviceAccountName: {{ quote $name }}
      {{- include "krmgen.placement" . | trim | nindent 6 }}
      containers:
        - name: crds
          {{- include "krmgen.image" . | nindent 10 }}
          args:
            - install-crds
            - --release={{ .Release.Name }}
            - --release-namespace={{ .Release.Namespace }}
            - --kinds={{ sortAlpha $kinds | join "," }}
          resources: {{ toJson .Values.resources }}
          securityContext: {{ toJson .Values.securityContext }}
{{- end }}
