# Recorded from the release by tests.compatibility.record. Never edit it.
objects:
- apiVersion: acid.zalan.do/v1
  kind: OperatorConfiguration
  configuration:
    kubernetes: {watched_namespace: manage-zalando}
    load_balancer: {external_traffic_policy: Local}
  metadata: {generation: 1, name: postgres-operator, namespace: manage-zalando, uid: 752ae2af-7638-4195-9543-fc7f02fbb787}
- apiVersion: acid.zalan.do/v1
  kind: postgresql
  metadata: {generation: 1, name: orders, namespace: manage-zalando, uid: bc4ba848-9302-4329-8efb-f638aa2156c0}
  spec:
    allowedSourceRanges: [192.0.2.0/24, 198.51.100.0/24]
    enableMasterLoadBalancer: true
    numberOfInstances: 2
    postgresql: {version: '15'}
    teamId: shop
    volume: {size: 1Gi}
- apiVersion: v1
  kind: Service
  metadata:
    name: orders
    namespace: manage-zalando
    uid: 64823260-7aec-4752-9735-8f1b74676b88
    labels: {application: spilo, cluster-name: orders, spilo-role: master, team: shop}
    annotations: {external-dns.alpha.kubernetes.io/hostname: orders.manage-zalando.db.example.com, moorline.dev/declared: '{"v":1,"name":"orders","by":"postgresql/orders","layers":{"postgresql/orders''s built-ins":["metadata.labels[team]","metadata.labels[application]","metadata.labels[cluster-name]","metadata.labels[spilo-role]","metadata.annotations[external-dns.alpha.kubernetes.io/hostname]","spec.ports[postgresql].name","spec.ports[postgresql].port","spec.ports[postgresql].targetPort"],"postgresql/orders":["spec.type","spec.loadBalancerSourceRanges"],"OperatorConfiguration/postgres-operator":["spec.externalTrafficPolicy"],"owner":["metadata.ownerReferences[bc4ba848-9302-4329-8efb-f638aa2156c0]"]},"ports":[["postgresql",5432,"TCP"]]}'}
    ownerReferences:
    - {apiVersion: acid.zalan.do/v1, kind: postgresql, name: orders, uid: bc4ba848-9302-4329-8efb-f638aa2156c0, controller: true}
    managedFields:
    - manager: moorline
      operation: Update
      apiVersion: v1
      time: '2026-12-25T16:20:01Z'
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
          f:ownerReferences:
            .: {}
            k:{"uid":"bc4ba848-9302-4329-8efb-f638aa2156c0"}: {}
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
  spec:
    ports:
    - {name: postgresql, protocol: TCP, port: 5432, targetPort: 5432, nodePort: 31362}
    clusterIP: 10.96.32.236
    clusterIPs: [10.96.32.236]
    type: LoadBalancer
    sessionAffinity: None
    loadBalancerSourceRanges: [192.0.2.0/24, 198.51.100.0/24]
    externalTrafficPolicy: Local
    healthCheckNodePort: 30899
    ipFamilies: [IPv4]
    ipFamilyPolicy: SingleStack
    allocateLoadBalancerNodePorts: true
    internalTrafficPolicy: Cluster
  status:
    loadBalancer:
      ingress:
      - {ip: 192.0.2.10, ipMode: VIP}
- apiVersion: v1
  kind: Service
  metadata:
    name: orders-repl
    namespace: manage-zalando
    uid: 04bd73af-035c-448e-a10a-d6becd1ffe95
    labels: {application: spilo, cluster-name: orders, spilo-role: replica, team: shop}
    annotations: {moorline.dev/declared: '{"v":1,"name":"orders-repl","by":"postgresql/orders","layers":{"postgresql/orders''s built-ins":["metadata.labels[team]","metadata.labels[application]","metadata.labels[cluster-name]","metadata.labels[spilo-role]","spec.selector","spec.type","spec.ports[postgresql].name","spec.ports[postgresql].port","spec.ports[postgresql].targetPort"],"owner":["metadata.ownerReferences[bc4ba848-9302-4329-8efb-f638aa2156c0]"]},"ports":[["postgresql",5432,"TCP"]]}'}
    ownerReferences:
    - {apiVersion: acid.zalan.do/v1, kind: postgresql, name: orders, uid: bc4ba848-9302-4329-8efb-f638aa2156c0, controller: true}
    managedFields:
    - manager: moorline
      operation: Update
      apiVersion: v1
      time: '2026-12-25T16:20:01Z'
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
          f:ownerReferences:
            .: {}
            k:{"uid":"bc4ba848-9302-4329-8efb-f638aa2156c0"}: {}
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
    clusterIP: 10.96.112.193
    clusterIPs: [10.96.112.193]
    type: ClusterIP
    sessionAffinity: None
    ipFamilies: [IPv4]
    ipFamilyPolicy: SingleStack
    internalTrafficPolicy: Cluster
  status:
    loadBalancer: {}
