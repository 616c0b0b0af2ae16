# Recorded from the release by tests.compatibility.record. Never edit it.
input:
- apiVersion: moorline.dev/v1alpha1
  kind: ServiceProfile
  metadata:
    name: applied-keys
    labels: {app: shop, tier: web}
    annotations: {example.com/pool: blue}
  spec:
    template:
      spec: {type: NodePort}
- apiVersion: moorline.dev/v1alpha1
  kind: ManagedService
  metadata:
    name: web
    labels: {app: shop, tier: web}
    annotations: {example.com/pool: blue}
  spec:
    template:
      spec:
        selector: {app: a}
        ports:
        - {name: web, port: 80}
    profiles: [applied-keys]
- apiVersion: moorline.dev/v1alpha1
  kind: ServiceOverride
  metadata:
    name: pin
    labels: {app: shop, tier: web}
    annotations: {example.com/pool: blue}
  spec:
    target: {name: owned}
    template:
      spec: {sessionAffinity: ClientIP}
objects:
- apiVersion: moorline.dev/v1alpha1
  kind: ManagedService
  metadata:
    annotations: {example.com/pool: blue, moorline.dev/applied-keys: '{"v":1,"labels":["app","tier"],"annotations":["example.com/pool"]}', theirs: kept}
    generation: 1
    labels: {app: shop, theirs: kept, tier: web}
    name: web
    namespace: applied-keys
    uid: 95cb801b-24d9-45ca-bd37-850626be969b
  spec:
    profiles: [applied-keys]
    template:
      spec:
        ports:
        - {name: web, port: 80}
        selector: {app: a}
  status:
    conditions:
    - {lastTransitionTime: '2026-12-25T16:19:56Z', message: service/web is as declared, observedGeneration: 1, reason: AsDeclared, status: 'True', type: Ready}
    observedGeneration: 1
    services:
    - clusterIPs: [10.96.34.200]
      name: web
      ports:
      - {name: web, nodePort: 30884, port: 80, protocol: TCP}
      type: NodePort
      uid: a8c85a7b-4f2b-4fbb-8501-0fc1774601dc
    summary: {address: 10.96.34.200, ports: '80:30884', service: web, type: NodePort}
- apiVersion: moorline.dev/v1alpha1
  kind: ServiceOverride
  metadata:
    annotations: {example.com/pool: blue, moorline.dev/applied-keys: '{"v":1,"labels":["app","tier"],"annotations":["example.com/pool"]}', theirs: kept}
    finalizers: [moorline.dev/restore]
    generation: 1
    labels: {app: shop, theirs: kept, tier: web}
    name: pin
    namespace: applied-keys
    uid: 49e21407-c462-4c70-ba35-72891c914c19
  spec:
    target: {name: owned}
    template:
      spec: {sessionAffinity: ClientIP}
  status:
    conditions:
    - {lastTransitionTime: '2026-12-25T16:19:56Z', message: service/owned has the pinned values, observedGeneration: 1, reason: AsDeclared, status: 'True', type: Ready}
    observedGeneration: 1
    summary: {address: 10.96.219.36, ports: '80', service: owned, type: ClusterIP}
    targets:
    - clusterIPs: [10.96.219.36]
      judged: 8f8200d2855048fc
      name: owned
      pinned: [spec.sessionAffinity]
      ports:
      - {name: web, port: 80, protocol: TCP}
      record:
      - held: ['"ClientIP"']
        owner: '"None"'
        path: spec.sessionAffinity
      type: ClusterIP
      uid: 07a8793d-1730-4670-bc2c-dd688fbbe707
- apiVersion: v1
  kind: Service
  metadata:
    name: owned
    namespace: applied-keys
    uid: 07a8793d-1730-4670-bc2c-dd688fbbe707
    managedFields:
    - manager: moorline-override
      operation: Update
      apiVersion: v1
      time: '2026-12-25T16:19:56Z'
      fieldsType: FieldsV1
      fieldsV1:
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
    clusterIP: 10.96.219.36
    clusterIPs: [10.96.219.36]
    type: ClusterIP
    sessionAffinity: ClientIP
    sessionAffinityConfig:
      clientIP: {timeoutSeconds: 10800}
    ipFamilies: [IPv4]
    ipFamilyPolicy: SingleStack
    internalTrafficPolicy: Cluster
  status:
    loadBalancer: {}
- apiVersion: v1
  kind: Service
  metadata:
    name: web
    namespace: applied-keys
    uid: a8c85a7b-4f2b-4fbb-8501-0fc1774601dc
    annotations: {moorline.dev/declared: '{"v":1,"name":"web","by":"ManagedService/web","layers":{"ServiceProfile/applied-keys":["spec.type"],"template":["spec.selector","spec.ports[web].name","spec.ports[web].port"],"owner":["metadata.ownerReferences[95cb801b-24d9-45ca-bd37-850626be969b]"]},"ports":[["web",80,"TCP"]]}'}
    ownerReferences:
    - {apiVersion: moorline.dev/v1alpha1, kind: ManagedService, name: web, uid: 95cb801b-24d9-45ca-bd37-850626be969b, controller: true}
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
            f:moorline.dev/declared: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"95cb801b-24d9-45ca-bd37-850626be969b"}: {}
        f:spec:
          f:externalTrafficPolicy: {}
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
    - {name: web, protocol: TCP, port: 80, targetPort: 80, nodePort: 30884}
    selector: {app: a}
    clusterIP: 10.96.34.200
    clusterIPs: [10.96.34.200]
    type: NodePort
    sessionAffinity: None
    externalTrafficPolicy: Cluster
    ipFamilies: [IPv4]
    ipFamilyPolicy: SingleStack
    internalTrafficPolicy: Cluster
  status:
    loadBalancer: {}
