# Recorded from the release by tests.compatibility.record. Never edit it.
input:
- apiVersion: v1
  kind: Service
  metadata:
    name: web
    annotations: {service.beta.kubernetes.io/load-balancer-source-ranges: 192.0.2.0/24}
  spec:
    selector: {app: a}
    ports:
    - {name: web, port: 80}
    - {name: dns, port: 53, protocol: UDP}
    loadBalancerClass: example.com/new
    type: LoadBalancer
    externalTrafficPolicy: Local
before:
  ports:
  - {name: web, protocol: TCP, port: 80, targetPort: 80, nodePort: 31647}
  - {name: dns, protocol: UDP, port: 53, targetPort: 53, nodePort: 32399}
  selector: {app: a}
  clusterIP: 10.96.110.248
  clusterIPs: [10.96.110.248]
  type: LoadBalancer
  sessionAffinity: None
  externalTrafficPolicy: Local
  healthCheckNodePort: 32246
  ipFamilies: [IPv4]
  ipFamilyPolicy: SingleStack
  allocateLoadBalancerNodePorts: true
  loadBalancerClass: example.com/old
  internalTrafficPolicy: Cluster
change: {loadBalancerClass: example.com/new}
objects:
- apiVersion: v1
  kind: Service
  metadata:
    name: web
    namespace: halfway-class
    uid: aa22b563-f616-489b-b888-096c8f76422d
    annotations: {moorline.dev/declared: '{"v":1,"name":"web","by":"apply","layers":{"manifest":["metadata.annotations[service.beta.kubernetes.io/load-balancer-source-ranges]","spec.selector","spec.loadBalancerClass","spec.type","spec.externalTrafficPolicy","spec.ports[web].name","spec.ports[web].port","spec.ports[dns].name","spec.ports[dns].port","spec.ports[dns].protocol"]},"ports":[["web",80,"TCP"],["dns",53,"UDP"]],"detour":{"for":["spec.loadBalancerClass"],"spec":{"ports":[{"name":"web","protocol":"TCP","port":80,"targetPort":80,"nodePort":31647},{"name":"dns","protocol":"UDP","port":53,"targetPort":53,"nodePort":32399}],"selector":{"app":"a"},"clusterIP":"10.96.110.248","clusterIPs":["10.96.110.248"],"type":"LoadBalancer","sessionAffinity":"None","externalTrafficPolicy":"Local","healthCheckNodePort":32246,"ipFamilies":["IPv4"],"ipFamilyPolicy":"SingleStack","allocateLoadBalancerNodePorts":true,"loadBalancerClass":"example.com/old","internalTrafficPolicy":"Cluster"},"ranges":"192.0.2.0/24"}}'}
    finalizers: [service.kubernetes.io/load-balancer-cleanup]
    managedFields:
    - manager: sandbox
      operation: Update
      apiVersion: v1
      time: '2026-12-25T16:20:01Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:finalizers:
            .: {}
            v:"service.kubernetes.io/load-balancer-cleanup": {}
    - manager: sandbox
      operation: Update
      apiVersion: v1
      time: '2026-12-25T16:20:01Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:loadBalancer:
            f:ingress: {}
      subresource: status
    - manager: moorline
      operation: Update
      apiVersion: v1
      time: '2026-12-25T16:20:03Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:moorline.dev/declared: {}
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
    - {name: web, protocol: TCP, port: 80, targetPort: 80, nodePort: 31647}
    - {name: dns, protocol: UDP, port: 53, targetPort: 53, nodePort: 32399}
    selector: {app: a}
    clusterIP: 10.96.110.248
    clusterIPs: [10.96.110.248]
    type: NodePort
    sessionAffinity: None
    externalTrafficPolicy: Local
    ipFamilies: [IPv4]
    ipFamilyPolicy: SingleStack
    internalTrafficPolicy: Cluster
  status:
    loadBalancer: {}
