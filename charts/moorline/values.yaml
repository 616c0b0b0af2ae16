image:
  # A released chart names its own image. From a clone, build the Dockerfile, push it, and name it here.
  repository: moorline
  tag: ""  # the chart's appVersion
  digest: ""  # sha256:..., used in place of the tag
  pullPolicy: IfNotPresent
imagePullSecrets: []

# One leads; every replica answers the webhook.
replicas: 2

# Serve, and have rights in, this namespace only.
watchNamespace: ""
# Take only the resources labelled moorline.dev/shard with this value.
shard: ""
# Let resources set externalIPs, which can capture other tenants' traffic.
allowExternalIPs: false
# Manage the Services of these systems, where their own operator does not run: kubeblocks, kong, zalando, moco, strimzi.
manage: []
# How long to wait for the cloud, such as 15m. After that, a replacement is rolled back and other waits stall.
waitTimeout: ""  # 5m
logFormat: json
extraArgs: []
extraEnv: []

webhook:
  enabled: true
  # While no replica answers, Auto refuses updates and deletion of a Service whose address or access depends on a pin.
  # Fail does so for every pinned Service, and Ignore for none.
  failurePolicy: Auto
  # The pod's port. The API server must be able to reach it.
  port: 9443
  # For the MutatingWebhookConfiguration.
  annotations: {}

# For probes and metrics.
httpPort: 8080
# For a control plane that cannot reach pod addresses. Each replica then needs a node on which both ports are free.
hostNetwork: false
dnsPolicy: ""  # ClusterFirstWithHostNet with hostNetwork, else ClusterFirst

serviceAccount:
  create: true
  name: ""  # moorline, followed by watchNamespace and shard
  annotations: {}

rbac:
  # Let the built-in roles view, edit and admin read Moorline's resources.
  aggregateToView: true
  # Let edit and admin write ManagedServices and ServiceOverrides.
  aggregateToEdit: false

# No user is set here: the image has one, and OpenShift assigns its own.
podSecurityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}

resources:
  requests: {cpu: 50m, memory: 128Mi}
  limits: {memory: 768Mi}
podLabels: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""

# Needs the Prometheus operator's CRDs.
podMonitor:
  enabled: false
  # Those by which your Prometheus selects monitors.
  labels: {}

# The alerts in files/alerts.yaml. Needs the Prometheus operator's CRDs.
prometheusRule:
  enabled: false
  # Those by which your Prometheus selects rules.
  labels: {}
  # Added to every alert, for routing.
  alertLabels: {}
  # The job label of the operator's metrics. Needed only without podMonitor.
  job: ""
  # The names of alerts to leave out.
  disabled: []

# Do not set this. It is missing when --reuse-values renders with an earlier chart's defaults.
valuesVersion: 2
