# Recorded from the release by tests.compatibility.record. Never edit it.
objects:
- apiVersion: moorline.dev/v1alpha1
  kind: ManagedService
  metadata: {generation: 1, name: web, namespace: managed-follower, uid: 92bc04ea-66a9-47a6-b70b-16a400e35eab}
  spec:
    follow: {name: db}
    template:
      spec: {type: NodePort}
  status:
    conditions:
    - {lastTransitionTime: '2026-12-25T16:19:58Z', message: service/web is as declared, observedGeneration: 1, reason: AsDeclared, status: 'True', type: Ready}
    observedGeneration: 1
    services:
    - clusterIPs: [10.96.24.218]
      follows: db
      name: web
      ports:
      - {name: web, nodePort: 31334, port: 80, protocol: TCP}
      - {name: dns, nodePort: 31735, port: 53, protocol: UDP}
      type: NodePort
      uid: f69df92e-7599-4a34-a228-d39af922225d
    summary: {address: 10.96.24.218, ports: '80:31334,53:31735', service: web, type: NodePort}
- apiVersion: v1
  kind: Service
  metadata:
    name: db
    namespace: managed-follower
    uid: 5596f590-e4f9-4743-9252-a568927df264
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
          f:type: {}
  spec:
    ports:
    - {name: web, protocol: TCP, port: 80, targetPort: 80}
    - {name: dns, protocol: UDP, port: 53, targetPort: 53}
    selector: {app: a}
    clusterIP: 10.96.47.59
    clusterIPs: [10.96.47.59]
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
    namespace: managed-follower
    uid: f69df92e-7599-4a34-a228-d39af922225d
    annotations: {moorline.dev/declared: '{"v":1,"name":"web","by":"ManagedService/web","layers":{"follow":["spec.selector","spec.ports[web].name","spec.ports[web].protocol","spec.ports[web].port","spec.ports[web].targetPort","spec.ports[dns].name","spec.ports[dns].protocol","spec.ports[dns].port","spec.ports[dns].targetPort"],"template":["spec.type"],"owner":["metadata.ownerReferences[92bc04ea-66a9-47a6-b70b-16a400e35eab]"]},"ports":[["web",80,"TCP"],["dns",53,"UDP"]]}'}
    ownerReferences:
    - {apiVersion: moorline.dev/v1alpha1, kind: ManagedService, name: web, uid: 92bc04ea-66a9-47a6-b70b-16a400e35eab, controller: true}
    managedFields:
    - manager: moorline
      operation: Update
      apiVersion: v1
      time: '2026-12-25T16:19:58Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:moorline.dev/declared: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"92bc04ea-66a9-47a6-b70b-16a400e35eab"}: {}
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
          f:type: {}
  spec:
    ports:
    - {name: web, protocol: TCP, port: 80, targetPort: 80, nodePort: 31334}
    - {name: dns, protocol: UDP, port: 53, targetPort: 53, nodePort: 31735}
    selector: {app: a}
    clusterIP: 10.96.24.218
    clusterIPs: [10.96.24.218]
    type: NodePort
    sessionAffinity: None
    externalTrafficPolicy: Cluster
    ipFamilies: [IPv4]
    ipFamilyPolicy: SingleStack
    internalTrafficPolicy: Cluster
  status:
    loadBalancer: {}
