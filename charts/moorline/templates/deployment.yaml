{{- $values := include "moorline.values" . | fromJson }}
{{- $ports := dict "http" (include "moorline.port" (list . "--http-port" "httpPort" $values.httpPort 8080)) }}
{{- if .Values.webhook.enabled }}
{{- $_ := set $ports "webhook" (include "moorline.port" (list . "--webhook-port" "webhook.port" $values.webhook.port 9443)) }}
{{- if eq $ports.http $ports.webhook }}
{{- fail (printf "httpPort and webhook.port are both %s; change one" $ports.http) }}
{{- end }}
{{- end }}
{{- $labels := include "moorline.labels" . | fromJson }}
{{- range $key, $value := .Values.podLabels }}
{{- if and (hasKey $labels $key) (ne $value (get $labels $key)) }}
{{- fail (printf "podLabels: remove %s. The Deployment and the webhook's Service select the pods by it" $key) }}
{{- end }}
{{- $_ := set $labels $key $value }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
{{ include "moorline.metadata" (list . .Release.Namespace "") }}
spec:
  replicas: {{ .Values.replicas }}
  {{- if .Values.hostNetwork }}
  # An extra pod could not start while the old ones hold the ports on every node.
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}
  {{- end }}
  selector:
    matchLabels: {{ include "moorline.labels" . }}
  template:
    metadata:
      labels: {{ toJson $labels }}
      {{- with .Values.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "moorline.serviceAccount" . | quote }}
      securityContext: {{ toJson $values.podSecurityContext }}
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      {{- end }}
      {{- with .Values.dnsPolicy | default (and .Values.hostNetwork "ClusterFirstWithHostNet") }}
      dnsPolicy: {{ . }}
      {{- end }}
      containers:
      - name: operator
        {{- if .Values.image.digest }}
        image: {{ printf "%s@%s" .Values.image.repository .Values.image.digest | quote }}
        {{- else }}
        image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
        {{- end }}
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
        {{- if ne $ports.webhook "9443" }}
        - --webhook-port={{ $ports.webhook }}
        {{- end }}
        {{- if ne .Values.webhook.failurePolicy "Auto" }}
        - --webhook-failure-policy={{ .Values.webhook.failurePolicy }}
        {{- end }}
        {{- end }}
        {{- /* Without the flag the operator leaves a port that is taken, and the probes would ask another program. */}}
        {{- if or .Values.hostNetwork (ne $ports.http "8080") }}
        - --http-port={{ $ports.http }}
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
        {{- with .Values.extraEnv }}
        env: {{ toJson . }}
        {{- end }}
        ports:
        {{- range $name, $port := $ports }}
        - {name: {{ $name }}, containerPort: {{ $port }}{{ if $.Values.hostNetwork }}, hostPort: {{ $port }}{{ end }}}
        {{- end }}
        readinessProbe: {httpGet: {path: /readyz, port: http}, periodSeconds: 5, timeoutSeconds: 3}
        livenessProbe: {httpGet: {path: /healthz, port: http}, timeoutSeconds: 3, failureThreshold: 12}
        resources: {{ include "moorline.resources" . }}
        securityContext: {{ toJson $values.securityContext }}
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
