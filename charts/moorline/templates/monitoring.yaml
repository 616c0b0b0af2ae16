{{- if .Values.podMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
{{ include "moorline.metadata" (list . .Release.Namespace "" .Values.podMonitor.labels) }}
spec:
  selector:
    matchLabels: {{ include "moorline.labels" . }}
  podMetricsEndpoints:
  - {port: http, honorLabels: true}
{{- end }}

{{- $settings := (include "moorline.values" . | fromJson).prometheusRule }}
{{- if $settings.enabled }}
{{- if not (or $settings.job .Values.podMonitor.enabled) }}
{{- fail "prometheusRule.enabled: the alerts need the operator's metrics; set podMonitor.enabled, or set prometheusRule.job to the job that scrapes them" }}
{{- end }}
{{- range $label := list "job" "instance" "kind" "namespace" "exported_namespace" "name" "service" "controller" }}
{{- if hasKey ($settings.alertLabels | default dict) $label }}
{{- fail (printf "prometheusRule.alertLabels: remove %s, which tells one alert from another; route by another label, such as team" $label) }}
{{- end }}
{{- end }}
{{- $job := $settings.job | default (printf "%s/%s" .Release.Namespace (include "moorline.name" .)) }}
{{- $group := (.Files.Get "files/alerts.yaml" | fromYaml).groups | first }}
{{- $names := list }}
{{- $rules := list }}
{{- range $rule := $group.rules }}
{{- $names = append $names $rule.alert }}
{{- if not (has $rule.alert ($settings.disabled | default list)) }}
{{- $_ := set $rule "expr" (replace "moorline-system/moorline" $job $rule.expr) }}
{{- $_ := mergeOverwrite $rule.labels ($settings.alertLabels | default dict) }}
{{- $rules = append $rules $rule }}
{{- end }}
{{- end }}
{{- range $settings.disabled }}
{{- if not (has . $names) }}
{{- fail (printf "prometheusRule.disabled: there is no alert %q; use %s" . (join ", " $names)) }}
{{- end }}
{{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "moorline.metadata" (list . .Release.Namespace "" $settings.labels) }}
spec:
  groups:
  - name: {{ include "moorline.name" . }}
    rules:
    {{- toYaml $rules | nindent 4 }}
{{- end }}
