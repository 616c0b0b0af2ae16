# Recorded from the release by tests.compatibility.record. Never edit it.
objects:
- apiVersion: moorline.dev/v1alpha1
  kind: ManagedService
  metadata: {generation: 1, name: web, namespace: managed-mirror, uid: 41f93016-f939-4152-9ef6-70bc56a9b658}
  spec:
    follow: {name: db}
  status:
    conditions:
    - {lastTransitionTime: '2026-12-25T16:19:59Z', message: service/web is as declared, observedGeneration: 1, reason: AsDeclared, status: 'True', type: Ready}
    observedGeneration: 1
    services:
    - clusterIPs: [10.96.209.171]
      mirrors: db
      name: web
      ports:
      - {name: web, port: 80, protocol: TCP}
      type: ClusterIP
      uid: 9da03547-0f96-471f-a7c3-eb3f362634d2
    summary: {address: 10.96.209.171, ports: '80', service: web, type: ClusterIP}
- apiVersion: v1
  kind: Service
  metadata:
    name: db
    namespace: managed-mirror
    uid: f9f584a4-046c-4ca0-b4b1-3d4040e429df
    managedFields:
    - manager: sandbox
      operation: Update
      apiVersion: v1
      time: '2026-12-25T16:19:58Z'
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
          f:sessionAffinity: {}
          f:type: {}
  spec:
    ports:
    - {name: web, protocol: TCP, port: 80, targetPort: 80}
    clusterIP: 10.96.35.178
    clusterIPs: [10.96.35.178]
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
    namespace: managed-mirror
    uid: 9da03547-0f96-471f-a7c3-eb3f362634d2
    annotations: {moorline.dev/declared: '{"v":1,"name":"web","by":"ManagedService/web","layers":{"owner":["metadata.ownerReferences[41f93016-f939-4152-9ef6-70bc56a9b658]"],"follow":["spec.ports[web].name","spec.ports[web].protocol","spec.ports[web].port","spec.ports[web].targetPort"]},"ports":[["web",80,"TCP"]]}'}
    ownerReferences:
    - {apiVersion: moorline.dev/v1alpha1, kind: ManagedService, name: web, uid: 41f93016-f939-4152-9ef6-70bc56a9b658, controller: true}
    managedFields:
    - manager: moorline
      operation: Update
      apiVersion: v1
      time: '2026-12-25T16:19:59Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:moorline.dev/declared: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"41f93016-f939-4152-9ef6-70bc56a9b658"}: {}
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
          f:sessionAffinity: {}
          f:type: {}
  spec:
    ports:
    - {name: web, protocol: TCP, port: 80, targetPort: 80}
    clusterIP: 10.96.209.171
    clusterIPs: [10.96.209.171]
    type: ClusterIP
    sessionAffinity: None
    ipFamilies: [IPv4]
    ipFamilyPolicy: SingleStack
    internalTrafficPolicy: Cluster
  status:
    loadBalancer: {}
- apiVersion: v1
  kind: Endpoints
  metadata: {name: db, namespace: managed-mirror, uid: 7735a4e8-0f6d-4b24-b866-c27a7efff896}
  subsets:
  - addresses:
    - {ip: 10.244.0.1}
    ports:
    - {name: web, port: 80, protocol: TCP}
- apiVersion: discovery.k8s.io/v1
  kind: EndpointSlice
  metadata:
    name: web-c1f6dbec
    namespace: managed-mirror
    uid: 14d1edee-a2bd-493b-8946-26fd2b2010f1
    generation: 1
    labels: {endpointslice.kubernetes.io/managed-by: moorline.dev, kubernetes.io/service-name: web}
    ownerReferences:
    - {apiVersion: v1, kind: Service, name: web, uid: 9da03547-0f96-471f-a7c3-eb3f362634d2, controller: true}
  addressType: IPv4
  endpoints:
  - addresses: [10.244.0.1]
    conditions: {ready: true}
  ports:
  - {name: web, protocol: TCP, port: 80}
