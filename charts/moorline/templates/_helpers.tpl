{{/* Not the release's name: two installations that serve the same objects must not both exist. */}}
{{- define "moorline.name" -}}
{{- list "moorline" .Values.watchNamespace .Values.shard | compact | join "-" -}}
{{- end -}}

{{- define "moorline.lease" -}}
moorline{{ with .Values.watchNamespace }}.namespace-{{ . }}{{ end }}{{ with .Values.shard }}.shard-{{ . }}{{ end }}
{{- end -}}

{{- define "moorline.labels" -}}
{{- dict "app.kubernetes.io/name" "moorline" "app.kubernetes.io/instance" (include "moorline.name" .) | toJson -}}
{{- end -}}

{{- define "moorline.serviceAccount" -}}
{{- (include "moorline.values" . | fromJson).serviceAccount.name | default (include "moorline.name" .) -}}
{{- end -}}

{{/* Takes the root, a namespace or "", a suffix for the name, and optionally more labels. */}}
{{- define "moorline.metadata" -}}
metadata:
  name: {{ include "moorline.name" (index . 0) }}{{ index . 2 }}
  {{- with index . 1 }}
  namespace: {{ quote . }}
  {{- end }}
  {{- $more := ternary (last .) dict (eq (len .) 4) | default dict }}
  labels: {{ mergeOverwrite (include "moorline.labels" (index . 0) | fromJson) $more | toJson }}
{{- end -}}

{{/* A role and its binding. Takes the root, a namespace or "", a suffix for the name, and the rules. */}}
{{- define "moorline.grant" -}}
{{- $root := index . 0 -}}
{{- $role := ternary "ClusterRole" "Role" (empty (index . 1)) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $role }}
{{ include "moorline.metadata" (initial .) }}
rules:
{{ index . 3 | toYaml }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $role }}Binding
{{ include "moorline.metadata" (initial .) }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $role }}
  name: {{ include "moorline.name" $root }}{{ index . 2 }}
subjects:
- kind: ServiceAccount
  name: {{ include "moorline.serviceAccount" $root | quote }}
  namespace: {{ quote $root.Release.Namespace }}
{{- end -}}
