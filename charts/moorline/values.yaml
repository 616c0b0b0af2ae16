image:
  # No image is published: build the Dockerfile, push it, and name it here.
  repository: moorline
  tag: ""  # the chart's appVersion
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

webhook:
  enabled: true
  # While no replica answers, Auto refuses updates and deletion of a Service whose address or access depends on a pin.
  # Fail does so for every pinned Service, and Ignore for none.
  failurePolicy: Auto

resources:
  requests: {cpu: 50m, memory: 128Mi}
  limits: {memory: 768Mi}
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""

# Needs the Prometheus operator's CRDs.
podMonitor:
  enabled: false
