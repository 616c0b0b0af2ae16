# Recorded from the release by tests.compatibility.record. Never edit it.
objects:
- apiVersion: moorline.dev/v1alpha1
  kind: ManagedService
  metadata: {generation: 1, name: web, namespace: managed-adopted, uid: d0faf28a-046a-43d9-af6a-433450c32f4d}
  spec:
    adopt: true
    template:
      metadata:
        annotations: {example.com/pool: blue}
        labels: {app: shop, tier: web}
      spec:
        ports:
        - {name: web, port: 80}
        selector: {app: a}
        type: NodePort
  status:
    conditions:
    - {lastTransitionTime: '2026-12-25T16:19:59Z', message: service/web is as declared, observedGeneration: 1, reason: AsDeclared, status: 'True', type: Ready}
    observedGeneration: 1
    services:
    - adopted: true
      clusterIPs: [10.96.254.189]
      name: web
      ports:
      - {name: web, nodePort: 31750, port: 80, protocol: TCP}
      type: NodePort
      uid: 0ef170ca-7c7d-435a-8fba-660a6a953c95
    summary: {address: 10.96.254.189, ports: '80:31750', service: web, type: NodePort}
- apiVersion: v1
  kind: Service
  metadata:
    name: web
    namespace: managed-adopted
    uid: 0ef170ca-7c7d-435a-8fba-660a6a953c95
    labels: {app: shop, tier: web}
    annotations: {example.com/pool: blue, moorline.dev/declared: '{"v":1,"name":"web","by":"ManagedService/web","layers":{"template":["metadata.labels[app]","metadata.labels[tier]","metadata.annotations[example.com/pool]","spec.selector","spec.type","spec.ports[web].name","spec.ports[web].port"]},"ports":[["web",80,"TCP"]],"adopted":true}'}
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
            f:example.com/pool: {}
            f:moorline.dev/declared: {}
          f:labels:
            .: {}
            f:app: {}
            f:tier: {}
    - manager: sandbox
      operation: Update
      apiVersion: v1
      time: '2026-12-25T16:19:59Z'
      fieldsType: FieldsV1
      fieldsV1:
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
    - {name: web, protocol: TCP, port: 80, targetPort: 80, nodePort: 31750}
    selector: {app: a}
    clusterIP: 10.96.254.189
    clusterIPs: [10.96.254.189]
    type: NodePort
    sessionAffinity: None
    externalTrafficPolicy: Cluster
    ipFamilies: [IPv4]
    ipFamilyPolicy: SingleStack
    internalTrafficPolicy: Cluster
  status:
    loadBalancer: {}
