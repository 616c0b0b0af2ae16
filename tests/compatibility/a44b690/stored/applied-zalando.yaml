# Recorded from the release by tests.compatibility.record. Never edit it.
input:
- apiVersion: acid.zalan.do/v1
  kind: OperatorConfiguration
  metadata: {name: postgres-operator}
  configuration:
    load_balancer: {external_traffic_policy: Local}
- apiVersion: acid.zalan.do/v1
  kind: postgresql
  metadata: {name: orders}
  spec:
    teamId: shop
    numberOfInstances: 2
    postgresql: {version: '15'}
    volume: {size: 1Gi}
    enableMasterLoadBalancer: true
    allowedSourceRanges: [192.0.2.0/24, 198.51.100.0/24]
objects:
- apiVersion: v1
  kind: Service
  metadata:
    name: orders
    namespace: applied-zalando
    uid: 253c7d37-2800-4da7-b66e-727c42bbfbc1
    labels: {application: spilo, cluster-name: orders, spilo-role: master, team: shop}
    annotations: {external-dns.alpha.kubernetes.io/hostname: orders.applied-zalando.db.example.com, moorline.dev/declared: '{"v":1,"name":"orders","by":"apply","layers":{"postgresql/orders''s built-ins":["metadata.labels[team]","metadata.labels[application]","metadata.labels[cluster-name]","metadata.labels[spilo-role]","metadata.annotations[external-dns.alpha.kubernetes.io/hostname]","spec.ports[postgresql].name","spec.ports[postgresql].port","spec.ports[postgresql].targetPort"],"postgresql/orders":["spec.type","spec.loadBalancerSourceRanges"],"OperatorConfiguration/postgres-operator":["spec.externalTrafficPolicy"]},"ports":[["postgresql",5432,"TCP"]],"accepted":["Zalando"]}'}
    managedFields:
    - manager: moorline
      operation: Update
      apiVersion: v1
      time: '2026-12-25T16:20:00Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:external-dns.alpha.kubernetes.io/hostname: {}
            f:moorline.dev/declared: {}
          f:labels:
            .: {}
            f:application: {}
            f:cluster-name: {}
            f:spilo-role: {}
            f:team: {}
        f:spec:
          f:allocateLoadBalancerNodePorts: {}
          f:externalTrafficPolicy: {}
          f:internalTrafficPolicy: {}
          f:loadBalancerSourceRanges: {}
          f:ports:
            .: {}
            k:{"port":5432,"protocol":"TCP"}:
              .: {}
              f:name: {}
              f:port: {}
              f:protocol: {}
              f:targetPort: {}
          f:sessionAffinity: {}
          f:type: {}
  spec:
    ports:
    - {name: postgresql, protocol: TCP, port: 5432, targetPort: 5432, nodePort: 31935}
    clusterIP: 10.96.207.213
    clusterIPs: [10.96.207.213]
    type: LoadBalancer
    sessionAffinity: None
    loadBalancerSourceRanges: [192.0.2.0/24, 198.51.100.0/24]
    externalTrafficPolicy: Local
    healthCheckNodePort: 30575
    ipFamilies: [IPv4]
    ipFamilyPolicy: SingleStack
    allocateLoadBalancerNodePorts: true
    internalTrafficPolicy: Cluster
  status:
    loadBalancer: {}
- apiVersion: v1
  kind: Service
  metadata:
    name: orders-repl
    namespace: applied-zalando
    uid: 7b731b39-a7b0-45d1-9d60-ddb23894055b
    labels: {application: spilo, cluster-name: orders, spilo-role: replica, team: shop}
    annotations: {moorline.dev/declared: '{"v":1,"name":"orders-repl","by":"apply","layers":{"postgresql/orders''s built-ins":["metadata.labels[team]","metadata.labels[application]","metadata.labels[cluster-name]","metadata.labels[spilo-role]","spec.selector","spec.type","spec.ports[postgresql].name","spec.ports[postgresql].port","spec.ports[postgresql].targetPort"]},"ports":[["postgresql",5432,"TCP"]],"accepted":["Zalando"]}'}
    managedFields:
    - manager: moorline
      operation: Update
      apiVersion: v1
      time: '2026-12-25T16:20:00Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:moorline.dev/declared: {}
          f:labels:
            .: {}
            f:application: {}
            f:cluster-name: {}
            f:spilo-role: {}
            f:team: {}
        f:spec:
          f:internalTrafficPolicy: {}
          f:ports:
            .: {}
            k:{"port":5432,"protocol":"TCP"}:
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
    - {name: postgresql, protocol: TCP, port: 5432, targetPort: 5432}
    selector: {application: spilo, cluster-name: orders, spilo-role: replica}
    clusterIP: 10.96.211.241
    clusterIPs: [10.96.211.241]
    type: ClusterIP
    sessionAffinity: None
    ipFamilies: [IPv4]
    ipFamilyPolicy: SingleStack
    internalTrafficPolicy: Cluster
  status:
    loadBalancer: {}
