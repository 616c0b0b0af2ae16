# Recorded from the release by tests.compatibility.record. Never edit it.
before:
  ports:
  - {name: web, protocol: TCP, port: 80, targetPort: 80, nodePort: 30374}
  - {name: dns, protocol: UDP, port: 53, targetPort: 53, nodePort: 31847}
  selector: {app: a}
  clusterIP: 10.96.105.60
  clusterIPs: [10.96.105.60]
  type: LoadBalancer
  sessionAffinity: None
  externalTrafficPolicy: Local
  healthCheckNodePort: 32122
  ipFamilies: [IPv4]
  ipFamilyPolicy: SingleStack
  allocateLoadBalancerNodePorts: true
  internalTrafficPolicy: Cluster
objects:
- apiVersion: moorline.dev/v1alpha1
  kind: ManagedService
  metadata: {generation: 1, name: web, namespace: managed-deleted, uid: e4cdf5a9-54f1-4833-b31b-8741c845ab8a}
  spec:
    template:
      spec:
        externalTrafficPolicy: Local
        ports:
        - {name: web, port: 80}
        - {name: dns, port: 53, protocol: UDP}
        selector: {app: a}
        type: LoadBalancer
  status:
    conditions:
    - {lastTransitionTime: '2026-12-25T16:19:58Z', message: 'service/web: the load balancer has no address yet', observedGeneration: 1, reason: AwaitingAddress, status: 'False', type: Ready}
    - {lastTransitionTime: '2026-12-25T16:19:58Z', message: 'service/web: the load balancer has no address yet', observedGeneration: 1, reason: AwaitingAddress, status: 'True', type: Reconciling}
    observedGeneration: 1
    services:
    - clusterIPs: [10.96.105.60]
      healthCheckNodePort: 32122
      name: web
      ports:
      - {name: web, nodePort: 30374, port: 80, protocol: TCP}
      - {name: dns, nodePort: 31847, port: 53, protocol: UDP}
      type: LoadBalancer
      uid: 0ec56294-35f8-4ee7-90fe-80c4fc7f0907
    summary: {address: 10.96.105.60, ports: '80:30374,53:31847', service: web, type: LoadBalancer}
    waits:
    - {declaration: 7431308694691f74, reason: AwaitingAddress, service: web, since: '2026-12-25T16:19:58Z'}
