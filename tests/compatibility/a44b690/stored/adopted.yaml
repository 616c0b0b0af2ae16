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
    sessionAffinity: ClientIP
objects:
- apiVersion: v1
  kind: ConfigMap
  metadata: {name: shop, namespace: adopted, uid: f33635b6-f385-4fdf-8a31-de2c4d10951f}
- apiVersion: v1
  kind: Service
  metadata:
    name: web
    namespace: adopted
    uid: cc5ca201-a73e-4fd2-b2a3-a0f40fd247b3
    labels: {app: shop, app.kubernetes.io/created-by: moco, tier: web}
    annotations: {example.com/pool: blue, moorline.dev/declared: '{"v":1,"name":"web","by":"apply","layers":{"manifest":["metadata.labels[app]","metadata.labels[tier]","metadata.annotations[example.com/pool]","spec.selector","spec.sessionAffinity","spec.ports[web].name","spec.ports[web].port"]},"ports":[["web",80,"TCP"]],"accepted":["f33635b6-f385-4fdf-8a31-de2c4d10951f","MOCO"],"adopted":true}'}
    ownerReferences:
    - {apiVersion: v1, kind: ConfigMap, name: shop, uid: f33635b6-f385-4fdf-8a31-de2c4d10951f}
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
          f:labels:
            f:app: {}
            f:tier: {}
        f:spec:
          f:sessionAffinity: {}
          f:sessionAffinityConfig:
            .: {}
            f:clientIP:
              .: {}
              f:timeoutSeconds: {}
    - manager: sandbox
      operation: Update
      apiVersion: v1
      time: '2026-12-25T16:19:56Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:app.kubernetes.io/created-by: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"f33635b6-f385-4fdf-8a31-de2c4d10951f"}: {}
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
          f:type: {}
  spec:
    ports:
    - {name: web, protocol: TCP, port: 80, targetPort: 80}
    selector: {app: a}
    clusterIP: 10.96.192.36
    clusterIPs: [10.96.192.36]
    type: ClusterIP
    sessionAffinity: ClientIP
    sessionAffinityConfig:
      clientIP: {timeoutSeconds: 10800}
    ipFamilies: [IPv4]
    ipFamilyPolicy: SingleStack
    internalTrafficPolicy: Cluster
  status:
    loadBalancer: {}
