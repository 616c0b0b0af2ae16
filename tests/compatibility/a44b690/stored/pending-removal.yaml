# Recorded from the release by tests.compatibility.record. Never edit it.
input:
- apiVersion: v1
  kind: Service
  metadata: {name: web}
  spec:
    selector: {app: a}
    ports:
    - {name: web, port: 80}
objects:
- apiVersion: v1
  kind: Service
  metadata:
    name: web
    namespace: pending-removal
    uid: 68838b10-6469-4f92-a292-6ef0df639b02
    labels: {theirs: kept}
    annotations: {example.com/pool: blue, moorline.dev/declared: '{"v":1,"name":"web","by":"apply","layers":{"manifest":["spec.selector","spec.ports[web].name","spec.ports[web].port"],"pending removal":["metadata.annotations[example.com/pool]"]},"ports":[["web",80,"TCP"]]}', theirs: kept}
    finalizers: [service.kubernetes.io/load-balancer-cleanup]
    managedFields:
    - manager: moorline
      operation: Update
      apiVersion: v1
      time: '2026-12-25T16:19:56Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:example.com/pool: {}
            f:moorline.dev/declared: {}
          f:labels: {}
        f:spec:
          f:internalTrafficPolicy: {}
          f:ports:
            .: {}
            k:{"port":80,"protocol":"TCP"}:
              .: {}
              f:name: {}
              f:port: {}
              f:protocol: {}
              f:targetPort: {}
          f:selector: {}
          f:sessionAffinity: {}
          f:type: {}
    - manager: other
      operation: Update
      apiVersion: v1
      time: '2026-12-25T16:19:56Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:theirs: {}
          f:labels:
            f:theirs: {}
    - manager: sandbox
      operation: Update
      apiVersion: v1
      time: '2026-12-25T16:19:56Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:finalizers:
            .: {}
            v:"service.kubernetes.io/load-balancer-cleanup": {}
    - manager: sandbox
      operation: Update
      apiVersion: v1
      time: '2026-12-25T16:19:56Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:loadBalancer:
            f:ingress: {}
      subresource: status
  spec:
    ports:
    - {name: web, protocol: TCP, port: 80, targetPort: 80}
    selector: {app: a}
    clusterIP: 10.96.44.61
    clusterIPs: [10.96.44.61]
    type: ClusterIP
    sessionAffinity: None
    ipFamilies: [IPv4]
    ipFamilyPolicy: SingleStack
    internalTrafficPolicy: Cluster
  status:
    loadBalancer: {}
