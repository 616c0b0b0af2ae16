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
