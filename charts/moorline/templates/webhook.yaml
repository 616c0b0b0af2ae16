{{- if .Values.webhook.enabled }}
# Empty: the operator fills it, and so an upgrade leaves its contents alone.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
{{ include "moorline.metadata" (list . "" "") }}
---
apiVersion: v1
kind: Service
{{ include "moorline.metadata" (list . .Release.Namespace "") }}
spec:
  selector: {{ include "moorline.labels" . }}
  ports:
  - {name: webhook, port: 443, targetPort: webhook}
{{- end }}
