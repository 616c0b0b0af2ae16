# Recorded from the release by tests.compatibility.record. Never edit it.
input:
- apiVersion: v1
  kind: Service
  metadata:
    name: web
    labels: {app: shop, tier: web}
    annotations: {example.com/pool: blue}
  spec:
    selector: {app: a}
    ports:
    - {name: web, port: 80}
    - {name: dns, port: 53, protocol: UDP}
    sessionAffinity: ClientIP
layer:
  spec: {type: NodePort, externalTrafficPolicy: Local}
objects:
- apiVersion: v1
  kind: Service
  metadata:
    name: web
    namespace: applied
    uid: 241c8c56-ca91-4c58-aeec-5a78a26e8a6a
    labels: {app: shop, theirs: kept, tier: web}
    annotations: {example.com/pool: blue, moorline.dev/declared: '{"v":1,"name":"web","by":"apply","layers":{"manifest":["metadata.labels[app]","metadata.labels[tier]","metadata.annotations[example.com/pool]","spec.selector","spec.sessionAffinity","spec.ports[web].name","spec.ports[web].port","spec.ports[dns].name","spec.ports[dns].port","spec.ports[dns].protocol"],"layer prod.yaml":["spec.type","spec.externalTrafficPolicy"]},"ports":[["web",80,"TCP"],["dns",53,"UDP"]]}', theirs: kept}
    managedFields:
    - manager: moorline
      operation: Update
      apiVersion: v1
      time: '2026-12-25T16:19:55Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:example.com/pool: {}
            f:moorline.dev/declared: {}
          f:labels:
            .: {}
            f:app: {}
            f:tier: {}
        f:spec:
          f:externalTrafficPolicy: {}
          f:internalTrafficPolicy: {}
          f:ports:
            .: {}
            k:{"port":53,"protocol":"UDP"}:
              .: {}
              f:name: {}
              f:port: {}
              f:protocol: {}
              f:targetPort: {}
            k:{"port":80,"protocol":"TCP"}:
              .: {}
              f:name: {}
              f:port: {}
              f:protocol: {}
              f:targetPort: {}
          f:selector: {}
          f:sessionAffinity: {}
          f:sessionAffinityConfig:
            .: {}
            f:clientIP:
              .: {}
              f:timeoutSeconds: {}
          f:type: {}
    - manager: other
      operation: Update
      apiVersion: v1
      time: '2026-12-25T16:19:55Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:theirs: {}
          f:labels:
            f:theirs: {}
  spec:
    ports:
    - {name: web, protocol: TCP, port: 80, targetPort: 80, nodePort: 31288}
    - {name: dns, protocol: UDP, port: 53, targetPort: 53, nodePort: 30182}
    selector: {app: a}
    clusterIP: 10.96.149.84
    clusterIPs: [10.96.149.84]
    type: NodePort
    sessionAffinity: ClientIP
    externalTrafficPolicy: Local
    sessionAffinityConfig:
      clientIP: {timeoutSeconds: 10800}
    ipFamilies: [IPv4]
    ipFamilyPolicy: SingleStack
    internalTrafficPolicy: Cluster
  status:
    loadBalancer: {}
