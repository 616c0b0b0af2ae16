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
    loadBalancerClass: example.com/old
    type: LoadBalancer
    externalTrafficPolicy: Local
    clusterIP: 10.96.0.41
before:
  ports:
  - {name: web, protocol: TCP, port: 80, targetPort: 80, nodePort: 30964}
  - {name: dns, protocol: UDP, port: 53, targetPort: 53, nodePort: 32655}
  selector: {app: a}
  clusterIP: 10.96.254.50
  clusterIPs: [10.96.254.50]
  type: LoadBalancer
  sessionAffinity: None
  externalTrafficPolicy: Local
  healthCheckNodePort: 32665
  ipFamilies: [IPv4]
  ipFamilyPolicy: SingleStack
  allocateLoadBalancerNodePorts: true
  loadBalancerClass: example.com/old
  internalTrafficPolicy: Cluster
change: {clusterIP: 10.96.0.41}
objects:
- apiVersion: v1
  kind: Service
  metadata:
    name: web
    namespace: halfway-address
    uid: 6b49e46c-56c3-459a-a59b-14815b5aaafa
    annotations: {moorline.dev/declared: '{"v":1,"name":"web","by":"apply","layers":{"manifest":["metadata.annotations[service.beta.kubernetes.io/load-balancer-source-ranges]","spec.selector","spec.loadBalancerClass","spec.type","spec.externalTrafficPolicy","spec.ports[web].name","spec.ports[web].port","spec.ports[dns].name","spec.ports[dns].port","spec.ports[dns].protocol"]},"ports":[["web",80,"TCP"],["dns",53,"UDP"]],"detour":{"for":["spec.clusterIP"],"spec":{"ports":[{"name":"web","protocol":"TCP","port":80,"targetPort":80,"nodePort":30964},{"name":"dns","protocol":"UDP","port":53,"targetPort":53,"nodePort":32655}],"selector":{"app":"a"},"clusterIP":"10.96.254.50","clusterIPs":["10.96.254.50"],"type":"LoadBalancer","sessionAffinity":"None","externalTrafficPolicy":"Local","healthCheckNodePort":32665,"ipFamilies":["IPv4"],"ipFamilyPolicy":"SingleStack","allocateLoadBalancerNodePorts":true,"loadBalancerClass":"example.com/old","internalTrafficPolicy":"Cluster"},"ranges":"192.0.2.0/24"}}'}
    finalizers: [service.kubernetes.io/load-balancer-cleanup]
    managedFields:
    - manager: sandbox
      operation: Update
      apiVersion: v1
      time: '2026-12-25T16:20:03Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:finalizers:
            .: {}
            v:"service.kubernetes.io/load-balancer-cleanup": {}
    - manager: sandbox
      operation: Update
      apiVersion: v1
      time: '2026-12-25T16:20:03Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:loadBalancer:
            f:ingress: {}
      subresource: status
    - manager: moorline
      operation: Update
      apiVersion: v1
      time: '2026-12-25T16:20:04Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:moorline.dev/declared: {}
        f:spec:
          f:externalName: {}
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
    type: ExternalName
    sessionAffinity: None
    externalName: moorline-detour.invalid
  status:
    loadBalancer: {}
