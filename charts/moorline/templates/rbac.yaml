apiVersion: v1
kind: ServiceAccount
{{ include "moorline.metadata" (list . .Release.Namespace "") }}

{{- $rules := .Files.Get "generated/rules.yaml" | fromYaml }}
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
{{- $cluster = append $cluster (include "moorline.rule" (list "moorline.dev" "serviceprofiles" (list "list" "watch") "") | fromJson) }}
{{- if .Values.webhook.enabled }}
{{- $verbs := list "get" "list" "watch" "update" }}
{{- $own := list "admissionregistration.k8s.io" "mutatingwebhookconfigurations" $verbs (include "moorline.name" .) }}
{{- $cluster = append $cluster (include "moorline.rule" $own | fromJson) }}
{{- end }}

{{- if .Values.watchNamespace }}
{{- include "moorline.grant" (list . "" "" $cluster) }}
{{- include "moorline.grant" (list . .Values.watchNamespace "" $namespaced) }}
{{- else }}
{{- include "moorline.grant" (list . "" "" (concat $namespaced $cluster)) }}
{{- end }}

{{- $create := include "moorline.rule" (list "coordination.k8s.io" "leases" (list "create") "") | fromJson }}
{{- $hold := include "moorline.rule" (list "coordination.k8s.io" "leases" (list "get" "update") (include "moorline.lease" .)) | fromJson }}
{{- include "moorline.grant" (list . .Release.Namespace "-lease" (list $create $hold)) }}
