# Recorded from the release by tests.compatibility.record. Never edit it.
objects:
- apiVersion: moorline.dev/v1alpha1
  kind: ManagedService
  metadata: {generation: 1, name: web, namespace: managed-plain, uid: 886e54df-6c3d-4e10-ba1d-ccfeab158f06}
  spec:
    profiles: [office-managed-plain]
    template:
      metadata:
        annotations: {example.com/pool: blue}
        labels: {app: shop, tier: web}
      spec:
        externalTrafficPolicy: Local
        ports:
        - {name: web, port: 80}
        selector: {app: a}
        sessionAffinity: ClientIP
        type: LoadBalancer
  status:
    conditions:
    - {lastTransitionTime: '2026-12-25T16:19:58Z', message: service/web is as declared, observedGeneration: 1, reason: AsDeclared, status: 'True', type: Ready}
    observedGeneration: 1
    services:
    - addresses: [192.0.2.10]
      clusterIPs: [10.96.220.252]
      healthCheckNodePort: 31366
      name: web
      ports:
      - {name: web, nodePort: 30437, port: 80, protocol: TCP}
      type: LoadBalancer
      uid: 30151204-aa85-4357-acc3-e51ab95d1753
    summary: {address: 192.0.2.10, ports: '80:30437', service: web, type: LoadBalancer}
- apiVersion: v1
  kind: Service
  metadata:
    name: web
    namespace: managed-plain
    uid: 30151204-aa85-4357-acc3-e51ab95d1753
    labels: {app: shop, theirs: kept, tier: web}
    annotations: {example.com/pool: blue, moorline.dev/declared: '{"v":1,"name":"web","by":"ManagedService/web","layers":{"ServiceProfile/office-managed-plain":["spec.loadBalancerSourceRanges"],"template":["metadata.labels[app]","metadata.labels[tier]","metadata.annotations[example.com/pool]","spec.externalTrafficPolicy","spec.selector","spec.sessionAffinity","spec.type","spec.ports[web].name","spec.ports[web].port"],"owner":["metadata.ownerReferences[886e54df-6c3d-4e10-ba1d-ccfeab158f06]"]},"ports":[["web",80,"TCP"]]}', theirs: kept}
    ownerReferences:
    - {apiVersion: moorline.dev/v1alpha1, kind: ManagedService, name: web, uid: 886e54df-6c3d-4e10-ba1d-ccfeab158f06, controller: true}
    finalizers: [service.kubernetes.io/load-balancer-cleanup]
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
            f:example.com/pool: {}
            f:moorline.dev/declared: {}
          f:labels:
            .: {}
            f:app: {}
            f:tier: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"886e54df-6c3d-4e10-ba1d-ccfeab158f06"}: {}
        f:spec:
          f:allocateLoadBalancerNodePorts: {}
          f:externalTrafficPolicy: {}
          f:internalTrafficPolicy: {}
          f:loadBalancerSourceRanges: {}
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
          f:sessionAffinityConfig:
            .: {}
            f:clientIP:
              .: {}
              f:timeoutSeconds: {}
          f:type: {}
    - manager: other
      operation: Update
      apiVersion: v1
      time: '2026-12-25T16:19:58Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:theirs: {}
          f:labels:
            f:theirs: {}
    - manager: sandbox
      operation: Update
      apiVersion: v1
      time: '2026-12-25T16:19:58Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:finalizers:
            .: {}
            v:"service.kubernetes.io/load-balancer-cleanup": {}
    - manager: sandbox
      operation: Update
      apiVersion: v1
      time: '2026-12-25T16:19:58Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:loadBalancer:
            f:ingress: {}
      subresource: status
  spec:
    ports:
    - {name: web, protocol: TCP, port: 80, targetPort: 80, nodePort: 30437}
    selector: {app: a}
    clusterIP: 10.96.220.252
    clusterIPs: [10.96.220.252]
    type: LoadBalancer
    sessionAffinity: ClientIP
    loadBalancerSourceRanges: [192.0.2.0/24]
    externalTrafficPolicy: Local
    healthCheckNodePort: 31366
    sessionAffinityConfig:
      clientIP: {timeoutSeconds: 10800}
    ipFamilies: [IPv4]
    ipFamilyPolicy: SingleStack
    allocateLoadBalancerNodePorts: true
    internalTrafficPolicy: Cluster
  status:
    loadBalancer:
      ingress:
      - {ip: 192.0.2.10, ipMode: VIP}
