# Recorded from the release by tests.compatibility.record. Never edit it.
owners:
  metadata:
    labels: {tier: db}
    annotations: {pool: latest, unwanted: 'yes'}
  spec:
    ports:
    - {name: web, protocol: TCP, port: 80, targetPort: 80}
    - {name: dns, protocol: UDP, port: 53, targetPort: 53}
    selector: {app: a}
    clusterIP: 10.96.32.92
    clusterIPs: [10.96.32.92]
    type: ClusterIP
    sessionAffinity: None
    ipFamilies: [IPv4]
    ipFamilyPolicy: SingleStack
    internalTrafficPolicy: Cluster
objects:
- apiVersion: moorline.dev/v1alpha1
  kind: ServiceOverride
  metadata:
    finalizers: [moorline.dev/restore]
    generation: 1
    name: pin
    namespace: overridden
    uid: d5b9ddb0-1715-47b3-80e5-9b77d3541a4f
  spec:
    profiles: [local-overridden]
    target: {name: web}
    template:
      metadata:
        annotations: {pool: pinned}
        labels: {added: 'yes'}
      spec:
        ports:
        - {name: web, nodePort: 30031}
        - {$patch: delete, name: dns}
        - {name: admin, port: 81}
        type: NodePort
      unset: ['metadata.annotations[unwanted]']
  status:
    conditions:
    - {lastTransitionTime: '2026-12-25T16:19:57Z', message: service/web has the pinned values, observedGeneration: 1, reason: AsDeclared, status: 'True', type: Ready}
    observedGeneration: 1
    summary: {address: 10.96.32.92, ports: '80:30031,81:30900', service: web, type: NodePort}
    targets:
    - clusterIPs: [10.96.32.92]
      judged: 2118a946a66de0d0
      name: web
      pinned: ['metadata.annotations[pool]', 'metadata.annotations[unwanted]', 'metadata.labels[added]', spec.externalTrafficPolicy, 'spec.ports[admin]', 'spec.ports[dns]', 'spec.ports[web].nodePort', spec.type]
      ports:
      - {name: web, nodePort: 30031, port: 80, protocol: TCP}
      - {name: admin, nodePort: 30900, port: 81, protocol: TCP}
      record:
      - held: ['"pinned"']
        owner: '"latest"'
        path: metadata.annotations[pool]
        resends: 1
        resentBy: owner
      - held: ['null']
        owner: '"yes"'
        path: metadata.annotations[unwanted]
      - held: ['"yes"']
        owner: 'null'
        path: metadata.labels[added]
      - held: ['"Local"']
        owner: 'null'
        path: spec.externalTrafficPolicy
      - held: ['{"name":"admin","port":81}']
        owner: 'null'
        path: spec.ports[admin]
      - held: ['null']
        owner: '{"name":"dns","port":53,"protocol":"UDP","targetPort":53}'
        path: spec.ports[dns]
      - held: ['30031']
        owner: 'null'
        path: spec.ports[web].nodePort
      - held: ['"NodePort"']
        owner: '"ClusterIP"'
        path: spec.type
      type: NodePort
      uid: 2ec6fbdf-89f4-4ab8-8c20-bd2710e52b25
- apiVersion: v1
  kind: Service
  metadata:
    name: web
    namespace: overridden
    uid: 2ec6fbdf-89f4-4ab8-8c20-bd2710e52b25
    labels: {added: 'yes', tier: db}
    annotations: {pool: pinned}
    managedFields:
    - manager: moorline-override
      operation: Update
      apiVersion: v1
      time: '2026-12-25T16:19:57Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            f:added: {}
        f:spec:
          f:externalTrafficPolicy: {}
          f:ports:
            k:{"port":80,"protocol":"TCP"}:
              f:nodePort: {}
            k:{"port":81,"protocol":"TCP"}:
              .: {}
              f:name: {}
              f:port: {}
              f:protocol: {}
              f:targetPort: {}
          f:type: {}
    - manager: owner
      operation: Update
      apiVersion: v1
      time: '2026-12-25T16:19:57Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:pool: {}
    - manager: sandbox
      operation: Update
      apiVersion: v1
      time: '2026-12-25T16:19:57Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations: {}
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
  spec:
    ports:
    - {name: web, protocol: TCP, port: 80, targetPort: 80, nodePort: 30031}
    - {name: admin, protocol: TCP, port: 81, targetPort: 81, nodePort: 30900}
    selector: {app: a}
    clusterIP: 10.96.32.92
    clusterIPs: [10.96.32.92]
    type: NodePort
    sessionAffinity: None
    externalTrafficPolicy: Local
    ipFamilies: [IPv4]
    ipFamilyPolicy: SingleStack
    internalTrafficPolicy: Cluster
  status:
    loadBalancer: {}
