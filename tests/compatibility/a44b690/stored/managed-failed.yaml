# Recorded from the release by tests.compatibility.record. Never edit it.
objects:
- apiVersion: moorline.dev/v1alpha1
  kind: ManagedService
  metadata: {generation: 2, name: web, namespace: managed-failed, uid: 39287f38-d5f7-45a4-802c-154668190059}
  spec:
    deletionPolicy: Orphan
    replace: IfRequired
    template:
      spec:
        externalTrafficPolicy: Local
        healthCheckNodePort: 99
        ports:
        - {name: web, port: 80}
        selector: {app: a}
        type: LoadBalancer
  status:
    conditions:
    - {lastTransitionTime: '2026-12-25T16:19:59Z', message: 'service/web: the server answered 500: Internal error occurred: failed to allocate requested HealthCheck NodePort 99: provided port is not in the valid range. The range of valid ports is 30000-32767; the old spec was restored', observedGeneration: 2, reason: ReplacementFailed, status: 'False', type: Ready}
    - {lastTransitionTime: '2026-12-25T16:19:59Z', message: 'service/web: the server answered 500: Internal error occurred: failed to allocate requested HealthCheck NodePort 99: provided port is not in the valid range. The range of valid ports is 30000-32767; the old spec was restored', observedGeneration: 2, reason: ReplacementFailed, status: 'True', type: Stalled}
    observedGeneration: 2
    services:
    - clusterIPs: [10.96.45.233]
      failedReplacement: 5180dfbd4ad9183f
      healthCheckNodePort: 30132
      name: web
      ports:
      - {name: web, nodePort: 30612, port: 80, protocol: TCP}
      type: LoadBalancer
      uid: 1f3046cf-4fc1-465e-973c-40062661414c
    summary: {address: 10.96.45.233, ports: '80:30612', service: web, type: LoadBalancer}
- apiVersion: v1
  kind: Service
  metadata:
    name: web
    namespace: managed-failed
    uid: 1f3046cf-4fc1-465e-973c-40062661414c
    annotations: {moorline.dev/declared: '{"v":1,"name":"web","by":"ManagedService/web","layers":{"template":["spec.externalTrafficPolicy","spec.selector","spec.type","spec.ports[web].name","spec.ports[web].port"]},"ports":[["web",80,"TCP"]]}'}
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
        f:spec:
          f:allocateLoadBalancerNodePorts: {}
          f:externalTrafficPolicy: {}
          f:healthCheckNodePort: {}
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
    - {name: web, protocol: TCP, port: 80, targetPort: 80, nodePort: 30612}
    selector: {app: a}
    clusterIP: 10.96.45.233
    clusterIPs: [10.96.45.233]
    type: LoadBalancer
    sessionAffinity: None
    externalTrafficPolicy: Local
    healthCheckNodePort: 30132
    ipFamilies: [IPv4]
    ipFamilyPolicy: SingleStack
    allocateLoadBalancerNodePorts: true
    internalTrafficPolicy: Cluster
  status:
    loadBalancer: {}
