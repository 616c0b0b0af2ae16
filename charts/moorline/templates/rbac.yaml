{{- $values := include "moorline.values" . | fromJson }}
{{- if $values.serviceAccount.create }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "moorline.serviceAccount" . | quote }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{ include "moorline.labels" . }}
  {{- with $values.serviceAccount.annotations }}
  annotations: {{ toJson . }}
  {{- end }}
{{- end }}

{{- $text := .Files.Get "generated/rules.yaml" | replace "WEBHOOK_CONFIGURATION_NAME" (include "moorline.name" .) }}
{{- $text = $text | replace "WATCHED_NAMESPACE" (quote .Values.watchNamespace) }}
{{- $rules := $text | replace "LEASE_NAME" (include "moorline.lease" .) | fromYaml }}
{{- $namespaced := $rules.namespaced }}
{{- $cluster := list }}
{{- $systems := list }}
{{- range $rules.manage }}
{{- $systems = append $systems .name }}
{{- if has .name $.Values.manage }}
{{- $namespaced = concat $namespaced .namespaced | uniq }}
{{- $cluster = concat $cluster .cluster }}
{{- end }}
{{- end }}
{{- range .Values.manage }}
{{- if not (has . $systems) }}
{{- fail (printf "manage: %q is not a system that Moorline knows; use %s" . (join ", " $systems)) }}
{{- end }}
{{- end }}
{{- $cluster = concat $cluster (ternary $rules.clusterWide $rules.oneNamespace (empty .Values.watchNamespace)) }}
{{- $cluster = concat $cluster $rules.cluster }}
{{- if .Values.webhook.enabled }}
{{- $cluster = concat $cluster $rules.webhook }}
{{- end }}

{{- if .Values.watchNamespace }}
{{- include "moorline.grant" (list . "" "" $cluster) }}
{{- include "moorline.grant" (list . .Values.watchNamespace "" $namespaced) }}
{{- else }}
{{- include "moorline.grant" (list . "" "" (concat $namespaced $cluster)) }}
{{- end }}

{{- include "moorline.grant" (list . .Release.Namespace "-lease" $rules.lease) }}

{{- range $role, $isAggregated := dict "view" $values.rbac.aggregateToView "edit" $values.rbac.aggregateToEdit }}
{{- $labels := ternary (dict (print "rbac.authorization.k8s.io/aggregate-to-" $role) "true") dict $isAggregated }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "moorline.metadata" (list $ "" (print ":" $role) $labels) }}
rules:
{{ get $rules $role | toYaml }}
{{- end }}
