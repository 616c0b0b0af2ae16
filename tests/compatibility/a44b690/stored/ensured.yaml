# Recorded from the release by tests.compatibility.record. Never edit it.
input:
- apiVersion: v1
  kind: Service
  metadata:
    name: web
    labels: {app: shop, tier: web}
    annotations: {example.com/pool: blue}
    ownerReferences:
    - {apiVersion: v1, kind: ConfigMap, name: shop, uid: fabd5c67-5208-4cde-b59b-04a1784e2f40}
  spec:
    selector: {app: a}
    ports:
    - {port: 80}
    type: NodePort
    sessionAffinity: ClientIP
objects:
- apiVersion: v1
  kind: ConfigMap
  metadata: {name: shop, namespace: ensured, uid: fabd5c67-5208-4cde-b59b-04a1784e2f40}
- apiVersion: v1
  kind: Service
  metadata:
    name: web
    namespace: ensured
    uid: 765edd57-2cfc-4cce-8976-ece97b4c6d89
    labels: {app: shop, theirs: kept, tier: web}
    annotations: {example.com/pool: blue, moorline.dev/declared: '{"v":1,"name":"web","by":"ensure","layers":{"manifest":["metadata.labels[app]","metadata.labels[tier]","metadata.annotations[example.com/pool]","metadata.ownerReferences[fabd5c67-5208-4cde-b59b-04a1784e2f40]","spec.selector","spec.type","spec.sessionAffinity","spec.ports[80/TCP].port"]},"ports":[["",80,"TCP"]],"accepted":["fabd5c67-5208-4cde-b59b-04a1784e2f40"]}', theirs: kept}
    ownerReferences:
    - {apiVersion: v1, kind: ConfigMap, name: shop, uid: fabd5c67-5208-4cde-b59b-04a1784e2f40}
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
          f:ownerReferences:
            .: {}
            k:{"uid":"fabd5c67-5208-4cde-b59b-04a1784e2f40"}: {}
        f:spec:
          f:externalTrafficPolicy: {}
          f:internalTrafficPolicy: {}
          f:ports:
            .: {}
            k:{"port":80,"protocol":"TCP"}:
              .: {}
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
      time: '2026-12-25T16:19:56Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:theirs: {}
          f:labels:
            f:theirs: {}
  spec:
    ports:
    - {protocol: TCP, port: 80, targetPort: 80, nodePort: 32638}
    selector: {app: a}
    clusterIP: 10.96.192.31
    clusterIPs: [10.96.192.31]
    type: NodePort
    sessionAffinity: ClientIP
    externalTrafficPolicy: Cluster
    sessionAffinityConfig:
      clientIP: {timeoutSeconds: 10800}
    ipFamilies: [IPv4]
    ipFamilyPolicy: SingleStack
    internalTrafficPolicy: Cluster
  status:
    loadBalancer: {}
