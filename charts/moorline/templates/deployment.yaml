apiVersion: apps/v1
kind: Deployment
{{ include "moorline.metadata" (list . .Release.Namespace "") }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{ include "moorline.labels" . }}
  template:
    metadata:
      labels: {{ include "moorline.labels" . }}
      {{- with .Values.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "moorline.name" . }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
      - name: operator
        image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
        imagePullPolicy: {{ .Values.image.pullPolicy }}
        args:
        - operator
        - --log-format={{ .Values.logFormat }}
        - --lease-namespace={{ .Release.Namespace }}
        {{- with .Values.watchNamespace }}
        - --namespace={{ . }}
        {{- end }}
        {{- with .Values.shard }}
        - --shard={{ . }}
        {{- end }}
        {{- with .Values.manage }}
        - --manage={{ join "," . }}
        {{- end }}
        {{- if .Values.webhook.enabled }}
        - --webhook-service={{ .Release.Namespace }}/{{ include "moorline.name" . }}
        - --webhook-configuration={{ include "moorline.name" . }}
        {{- if ne .Values.webhook.failurePolicy "Auto" }}
        - --webhook-failure-policy={{ .Values.webhook.failurePolicy }}
        {{- end }}
        {{- end }}
        {{- if .Values.allowExternalIPs }}
        - --allow-external-ips
        {{- end }}
        {{- with .Values.waitTimeout }}
        - --wait-timeout={{ . }}
        {{- end }}
        {{- range .Values.extraArgs }}
        - {{ quote . }}
        {{- end }}
        ports:
        - {name: http, containerPort: 8080}
        {{- if .Values.webhook.enabled }}
        - {name: webhook, containerPort: 9443}
        {{- end }}
        readinessProbe: {httpGet: {path: /readyz, port: http}, periodSeconds: 5, timeoutSeconds: 3}
        livenessProbe: {httpGet: {path: /healthz, port: http}, timeoutSeconds: 3, failureThreshold: 12}
        resources: {{ toJson .Values.resources }}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        volumeMounts:
        - {name: tmp, mountPath: /tmp}
      volumes:
      - {name: tmp, emptyDir: {medium: Memory, sizeLimit: 8Mi}}
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels: {{ include "moorline.labels" . }}
      {{- range $key := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- with get $.Values $key }}
      {{ $key }}: {{ toJson . }}
      {{- end }}
      {{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "moorline.metadata" (list . .Release.Namespace "") }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{ include "moorline.labels" . }}
{{- if .Values.podMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
{{ include "moorline.metadata" (list . .Release.Namespace "") }}
spec:
  selector:
    matchLabels: {{ include "moorline.labels" . }}
  podMetricsEndpoints:
  - {port: http, honorLabels: true}
{{- end }}
