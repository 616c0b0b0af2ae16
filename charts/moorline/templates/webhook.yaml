{{- if .Values.webhook.enabled }}
# Empty: the operator fills it, and so an upgrade leaves its contents alone.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
{{ include "moorline.metadata" (list . "" "") }}
  {{- with .Values.webhook.annotations }}
  {{- range $key, $_ := . }}
  {{- if regexMatch "^(moorline.dev/|cert-manager.io/inject-|service.beta.openshift.io/inject-cabundle)" $key }}
  {{- fail (printf "webhook.annotations: remove %s. The operator writes the webhook's certificates and its moorline.dev/ annotations itself" $key) }}
  {{- end }}
  {{- end }}
  annotations: {{ toJson . }}
  {{- end }}
---
apiVersion: v1
kind: Service
{{ include "moorline.metadata" (list . .Release.Namespace "") }}
spec:
  selector: {{ include "moorline.labels" . }}
  ports:
  - {name: webhook, port: 443, targetPort: webhook}
{{- end }}
