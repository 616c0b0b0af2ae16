# Recorded from the release by tests.compatibility.record. Never edit it.
owners:
  metadata:
    labels: {tier: db}
    annotations: {pool: blue}
  spec:
    ports:
    - {name: web, protocol: TCP, port: 80, targetPort: 80, nodePort: 30032}
    selector: {app: a}
    clusterIP: 10.96.155.229
    clusterIPs: [10.96.155.229]
    type: LoadBalancer
    sessionAffinity: None
    loadBalancerSourceRanges: [192.0.2.0/24]
    externalTrafficPolicy: Local
    healthCheckNodePort: 30033
    ipFamilies: [IPv4]
    ipFamilyPolicy: SingleStack
    allocateLoadBalancerNodePorts: true
    internalTrafficPolicy: Cluster
objects:
- apiVersion: moorline.dev/v1alpha1
  kind: ServiceOverride
  metadata:
    finalizers: [moorline.dev/restore]
    generation: 1
    name: pin
    namespace: overridden-closed
    uid: b06674f7-4154-4db2-b131-25a99c1dd5ec
  spec:
    target:
      matchLabels: {tier: db}
    template:
      spec: {type: ClusterIP}
  status:
    conditions:
    - {lastTransitionTime: '2026-12-25T16:19:58Z', message: service/web has the pinned values, observedGeneration: 1, reason: AsDeclared, status: 'True', type: Ready}
    observedGeneration: 1
    summary: {address: 10.96.155.229, ports: '80', service: web, type: ClusterIP}
    targets:
    - clusterIPs: [10.96.155.229]
      judged: 48d3db527f89670e
      name: web
      pinned: [spec.type]
      ports:
      - {name: web, port: 80, protocol: TCP}
      record:
      - held: ['null']
        implied: true
        owner: 'true'
        path: spec.allocateLoadBalancerNodePorts
      - held: ['null']
        implied: true
        owner: '"Local"'
        path: spec.externalTrafficPolicy
      - held: ['null']
        implied: true
        owner: '30033'
        path: spec.healthCheckNodePort
      - held: ['null']
        implied: true
        owner: '["192.0.2.0/24"]'
        path: spec.loadBalancerSourceRanges
      - held: ['null']
        implied: true
        owner: '30032'
        path: spec.ports[web].nodePort
      - held: ['"ClusterIP"']
        owner: '"LoadBalancer"'
        path: spec.type
      type: ClusterIP
      uid: ecdc5e5a-3a0c-4795-852f-a7dc39c06243
- apiVersion: v1
  kind: Service
  metadata:
    name: web
    namespace: overridden-closed
    uid: ecdc5e5a-3a0c-4795-852f-a7dc39c06243
    labels: {tier: db}
    annotations: {pool: blue}
    managedFields:
    - manager: sandbox
      operation: Update
      apiVersion: v1
      time: '2026-12-25T16:19:57Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:pool: {}
          f:labels:
            .: {}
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
    - manager: moorline-override
      operation: Update
      apiVersion: v1
      time: '2026-12-25T16:19:58Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:type: {}
  spec:
    ports:
    - {name: web, protocol: TCP, port: 80, targetPort: 80}
    selector: {app: a}
    clusterIP: 10.96.155.229
    clusterIPs: [10.96.155.229]
    type: ClusterIP
    sessionAffinity: None
    ipFamilies: [IPv4]
    ipFamilyPolicy: SingleStack
    internalTrafficPolicy: Cluster
  status:
    loadBalancer: {}
