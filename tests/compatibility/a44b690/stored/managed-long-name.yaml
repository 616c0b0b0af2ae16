# Recorded from the release by tests.compatibility.record. Never edit it.
objects:
- apiVersion: moorline.dev/v1alpha1
  kind: ManagedService
  metadata: {generation: 1, name: 1.a-name-that-no-service-can-have, namespace: managed-long-name, uid: 06662052-df60-4cb1-957a-51dd97e352ed}
  spec:
    template:
      spec:
        ports:
        - {name: web, port: 80}
        selector: {app: a}
  status:
    conditions:
    - {lastTransitionTime: '2026-12-25T16:19:59Z', message: service/s1-a-name-that-no-service-can-have-8598839c is as declared, observedGeneration: 1, reason: AsDeclared, status: 'True', type: Ready}
    observedGeneration: 1
    services:
    - clusterIPs: [10.96.98.182]
      name: s1-a-name-that-no-service-can-have-8598839c
      ports:
      - {name: web, port: 80, protocol: TCP}
      type: ClusterIP
      uid: c2221682-65d6-44f7-b9fe-fe9978623bdd
    summary: {address: 10.96.98.182, ports: '80', service: s1-a-name-that-no-service-can-have-8598839c, type: ClusterIP}
- apiVersion: v1
  kind: Service
  metadata:
    name: s1-a-name-that-no-service-can-have-8598839c
    namespace: managed-long-name
    uid: c2221682-65d6-44f7-b9fe-fe9978623bdd
    annotations: {moorline.dev/declared: '{"v":1,"name":"s1-a-name-that-no-service-can-have-8598839c","by":"ManagedService/1.a-name-that-no-service-can-have","layers":{"template":["spec.selector","spec.ports[web].name","spec.ports[web].port"],"owner":["metadata.ownerReferences[06662052-df60-4cb1-957a-51dd97e352ed]"]},"ports":[["web",80,"TCP"]]}'}
    ownerReferences:
    - {apiVersion: moorline.dev/v1alpha1, kind: ManagedService, name: 1.a-name-that-no-service-can-have, uid: 06662052-df60-4cb1-957a-51dd97e352ed, controller: true}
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
            k:{"uid":"06662052-df60-4cb1-957a-51dd97e352ed"}: {}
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
    clusterIP: 10.96.98.182
    clusterIPs: [10.96.98.182]
    type: ClusterIP
    sessionAffinity: None
    ipFamilies: [IPv4]
    ipFamilyPolicy: SingleStack
    internalTrafficPolicy: Cluster
  status:
    loadBalancer: {}
