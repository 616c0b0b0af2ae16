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
- apiVersion: v1
  kind: Service
  metadata:
    name: dropped
    labels: {app: shop, tier: web}
    annotations: {example.com/pool: blue}
  spec:
    selector: {app: a}
    ports:
    - {name: web, port: 80}
- apiVersion: v1
  kind: Service
  metadata:
    name: adopted
    labels: {app: shop, tier: web}
    annotations: {example.com/pool: blue}
  spec:
    selector: {app: a}
    ports:
    - {name: web, port: 80}
objects:
- apiVersion: v1
  kind: Service
  metadata:
    name: adopted
    namespace: prunable
    uid: 1c12ca1e-410b-42b9-b8bb-d723c4e5ed3f
    labels: {app: shop, app.kubernetes.io/created-by: moco, tier: web}
    annotations: {example.com/pool: blue, moorline.dev/declared: '{"v":1,"name":"adopted","by":"apply","layers":{"manifest":["metadata.labels[app]","metadata.labels[tier]","metadata.annotations[example.com/pool]","spec.selector","spec.ports[web].name","spec.ports[web].port"]},"ports":[["web",80,"TCP"]],"accepted":["MOCO"],"adopted":true}'}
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
  spec:
    ports:
    - {name: web, protocol: TCP, port: 80, targetPort: 80}
    selector: {app: a}
    clusterIP: 10.96.182.179
    clusterIPs: [10.96.182.179]
    type: ClusterIP
    sessionAffinity: None
    ipFamilies: [IPv4]
    ipFamilyPolicy: SingleStack
    internalTrafficPolicy: Cluster
  status:
    loadBalancer: {}
- apiVersion: v1
  kind: Service
  metadata:
    name: dropped
    namespace: prunable
    uid: 93f7db6c-0b19-4d08-86bf-d5420f64401c
    labels: {app: shop, tier: web}
    annotations: {example.com/pool: blue, moorline.dev/declared: '{"v":1,"name":"dropped","by":"apply","layers":{"manifest":["metadata.labels[app]","metadata.labels[tier]","metadata.annotations[example.com/pool]","spec.selector","spec.ports[web].name","spec.ports[web].port"]},"ports":[["web",80,"TCP"]]}'}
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
            .: {}
            f:app: {}
            f:tier: {}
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
  spec:
    ports:
    - {name: web, protocol: TCP, port: 80, targetPort: 80}
    selector: {app: a}
    clusterIP: 10.96.105.140
    clusterIPs: [10.96.105.140]
    type: ClusterIP
    sessionAffinity: None
    ipFamilies: [IPv4]
    ipFamilyPolicy: SingleStack
    internalTrafficPolicy: Cluster
  status:
    loadBalancer: {}
- apiVersion: v1
  kind: Service
  metadata:
    name: ensured
    namespace: prunable
    uid: 2840b094-3af6-4958-821f-31b891c0b7e6
    labels: {app: shop, tier: web}
    annotations: {example.com/pool: blue, moorline.dev/declared: '{"v":1,"name":"ensured","by":"ensure","layers":{"manifest":["metadata.labels[app]","metadata.labels[tier]","metadata.annotations[example.com/pool]","spec.selector","spec.ports[web].name","spec.ports[web].port"]},"ports":[["web",80,"TCP"]]}'}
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
            .: {}
            f:app: {}
            f:tier: {}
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
  spec:
    ports:
    - {name: web, protocol: TCP, port: 80, targetPort: 80}
    selector: {app: a}
    clusterIP: 10.96.23.161
    clusterIPs: [10.96.23.161]
    type: ClusterIP
    sessionAffinity: None
    ipFamilies: [IPv4]
    ipFamilyPolicy: SingleStack
    internalTrafficPolicy: Cluster
  status:
    loadBalancer: {}
- apiVersion: v1
  kind: Service
  metadata:
    name: web
    namespace: prunable
    uid: 2b6704e2-a4ef-48a2-982a-4a0ac8d78d56
    labels: {app: shop, tier: web}
    annotations: {example.com/pool: blue, moorline.dev/declared: '{"v":1,"name":"web","by":"apply","layers":{"manifest":["metadata.labels[app]","metadata.labels[tier]","metadata.annotations[example.com/pool]","spec.selector","spec.ports[web].name","spec.ports[web].port"]},"ports":[["web",80,"TCP"]]}'}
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
            .: {}
            f:app: {}
            f:tier: {}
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
  spec:
    ports:
    - {name: web, protocol: TCP, port: 80, targetPort: 80}
    selector: {app: a}
    clusterIP: 10.96.74.47
    clusterIPs: [10.96.74.47]
    type: ClusterIP
    sessionAffinity: None
    ipFamilies: [IPv4]
    ipFamilyPolicy: SingleStack
    internalTrafficPolicy: Cluster
  status:
    loadBalancer: {}
