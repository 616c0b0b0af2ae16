# Recorded from the release by tests.compatibility.record. Never edit it.
objects:
- apiVersion: moco.cybozu.com/v1beta2
  kind: MySQLCluster
  metadata: {generation: 1, name: shop, namespace: manage-moco, uid: 60a732dd-f588-40f3-bb6f-858a751e68c0}
  spec:
    podTemplate:
      spec:
        containers:
        - {image: 'registry.example/mysql:8', name: mysqld}
    primaryServiceTemplate:
      spec:
        ports:
        - {name: mysql, nodePort: 30006, port: 3306, protocol: TCP, targetPort: mysql}
        type: NodePort
    replicas: 3
    volumeClaimTemplates:
    - metadata: {name: mysql-data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 1Gi}
- apiVersion: v1
  kind: Service
  metadata:
    name: moco-shop
    namespace: manage-moco
    uid: 52de28d5-658f-42a9-9a23-2f4f1fff55f5
    labels: {app.kubernetes.io/created-by: moco, app.kubernetes.io/instance: shop, app.kubernetes.io/name: mysql}
    annotations: {moorline.dev/declared: '{"v":1,"name":"moco-shop","by":"MySQLCluster/shop","layers":{"MySQLCluster/shop''s built-ins":["metadata.labels[app.kubernetes.io/name]","metadata.labels[app.kubernetes.io/instance]","metadata.labels[app.kubernetes.io/created-by]","spec.clusterIP","spec.publishNotReadyAddresses","spec.selector","spec.ports[mysql].name","spec.ports[mysql].port","spec.ports[mysql].protocol","spec.ports[mysql].targetPort","spec.ports[mysqlx].name","spec.ports[mysqlx].port","spec.ports[mysqlx].protocol","spec.ports[mysqlx].targetPort","spec.ports[mysql-admin].name","spec.ports[mysql-admin].port","spec.ports[mysql-admin].protocol","spec.ports[mysql-admin].targetPort"],"owner":["metadata.ownerReferences[60a732dd-f588-40f3-bb6f-858a751e68c0]"]},"ports":[["mysql",3306,"TCP"],["mysqlx",33060,"TCP"],["mysql-admin",33062,"TCP"]]}'}
    ownerReferences:
    - {apiVersion: moco.cybozu.com/v1beta2, kind: MySQLCluster, name: shop, uid: 60a732dd-f588-40f3-bb6f-858a751e68c0, controller: true}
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
            f:app.kubernetes.io/created-by: {}
            f:app.kubernetes.io/instance: {}
            f:app.kubernetes.io/name: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"60a732dd-f588-40f3-bb6f-858a751e68c0"}: {}
        f:spec:
          f:clusterIP: {}
          f:internalTrafficPolicy: {}
          f:ports:
            .: {}
            k:{"port":3306,"protocol":"TCP"}:
              .: {}
              f:name: {}
              f:port: {}
              f:protocol: {}
              f:targetPort: {}
            k:{"port":33060,"protocol":"TCP"}:
              .: {}
              f:name: {}
              f:port: {}
              f:protocol: {}
              f:targetPort: {}
            k:{"port":33062,"protocol":"TCP"}:
              .: {}
              f:name: {}
              f:port: {}
              f:protocol: {}
              f:targetPort: {}
          f:publishNotReadyAddresses: {}
          f:selector: {}
          f:sessionAffinity: {}
          f:type: {}
  spec:
    ports:
    - {name: mysql, protocol: TCP, port: 3306, targetPort: mysql}
    - {name: mysqlx, protocol: TCP, port: 33060, targetPort: mysqlx}
    - {name: mysql-admin, protocol: TCP, port: 33062, targetPort: mysql-admin}
    selector: {app.kubernetes.io/created-by: moco, app.kubernetes.io/instance: shop, app.kubernetes.io/name: mysql}
    clusterIP: None
    clusterIPs: [None]
    type: ClusterIP
    sessionAffinity: None
    publishNotReadyAddresses: true
    ipFamilies: [IPv4]
    ipFamilyPolicy: SingleStack
    internalTrafficPolicy: Cluster
  status:
    loadBalancer: {}
- apiVersion: v1
  kind: Service
  metadata:
    name: moco-shop-primary
    namespace: manage-moco
    uid: 4d938007-682a-4e59-b3fe-3599d5051f83
    labels: {app.kubernetes.io/created-by: moco, app.kubernetes.io/instance: shop, app.kubernetes.io/name: mysql}
    annotations: {moorline.dev/declared: '{"v":1,"name":"moco-shop-primary","by":"MySQLCluster/shop","layers":{"MySQLCluster/shop''s built-ins":["metadata.labels[app.kubernetes.io/name]","metadata.labels[app.kubernetes.io/instance]","metadata.labels[app.kubernetes.io/created-by]","spec.selector","spec.ports[mysqlx].name","spec.ports[mysqlx].port","spec.ports[mysqlx].protocol","spec.ports[mysqlx].targetPort"],"MySQLCluster/shop":["spec.type","spec.ports[mysql].name","spec.ports[mysql].port","spec.ports[mysql].protocol","spec.ports[mysql].targetPort","spec.ports[mysql].nodePort"],"owner":["metadata.ownerReferences[60a732dd-f588-40f3-bb6f-858a751e68c0]"]},"ports":[["mysql",3306,"TCP"],["mysqlx",33060,"TCP"]]}'}
    ownerReferences:
    - {apiVersion: moco.cybozu.com/v1beta2, kind: MySQLCluster, name: shop, uid: 60a732dd-f588-40f3-bb6f-858a751e68c0, controller: true}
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
            f:app.kubernetes.io/created-by: {}
            f:app.kubernetes.io/instance: {}
            f:app.kubernetes.io/name: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"60a732dd-f588-40f3-bb6f-858a751e68c0"}: {}
        f:spec:
          f:externalTrafficPolicy: {}
          f:internalTrafficPolicy: {}
          f:ports:
            .: {}
            k:{"port":3306,"protocol":"TCP"}:
              .: {}
              f:name: {}
              f:nodePort: {}
              f:port: {}
              f:protocol: {}
              f:targetPort: {}
            k:{"port":33060,"protocol":"TCP"}:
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
    - {name: mysql, protocol: TCP, port: 3306, targetPort: mysql, nodePort: 30006}
    - {name: mysqlx, protocol: TCP, port: 33060, targetPort: mysqlx, nodePort: 31817}
    selector: {app.kubernetes.io/created-by: moco, app.kubernetes.io/instance: shop, app.kubernetes.io/name: mysql, moco.cybozu.com/role: primary}
    clusterIP: 10.96.220.228
    clusterIPs: [10.96.220.228]
    type: NodePort
    sessionAffinity: None
    externalTrafficPolicy: Cluster
    ipFamilies: [IPv4]
    ipFamilyPolicy: SingleStack
    internalTrafficPolicy: Cluster
  status:
    loadBalancer: {}
- apiVersion: v1
  kind: Service
  metadata:
    name: moco-shop-replica
    namespace: manage-moco
    uid: 91af0073-5c4e-4051-88d0-0e7356c10578
    labels: {app.kubernetes.io/created-by: moco, app.kubernetes.io/instance: shop, app.kubernetes.io/name: mysql}
    annotations: {moorline.dev/declared: '{"v":1,"name":"moco-shop-replica","by":"MySQLCluster/shop","layers":{"MySQLCluster/shop''s built-ins":["metadata.labels[app.kubernetes.io/name]","metadata.labels[app.kubernetes.io/instance]","metadata.labels[app.kubernetes.io/created-by]","spec.selector","spec.ports[mysql].name","spec.ports[mysql].port","spec.ports[mysql].protocol","spec.ports[mysql].targetPort","spec.ports[mysqlx].name","spec.ports[mysqlx].port","spec.ports[mysqlx].protocol","spec.ports[mysqlx].targetPort"],"owner":["metadata.ownerReferences[60a732dd-f588-40f3-bb6f-858a751e68c0]"]},"ports":[["mysql",3306,"TCP"],["mysqlx",33060,"TCP"]]}'}
    ownerReferences:
    - {apiVersion: moco.cybozu.com/v1beta2, kind: MySQLCluster, name: shop, uid: 60a732dd-f588-40f3-bb6f-858a751e68c0, controller: true}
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
            f:app.kubernetes.io/created-by: {}
            f:app.kubernetes.io/instance: {}
            f:app.kubernetes.io/name: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"60a732dd-f588-40f3-bb6f-858a751e68c0"}: {}
        f:spec:
          f:internalTrafficPolicy: {}
          f:ports:
            .: {}
            k:{"port":3306,"protocol":"TCP"}:
              .: {}
              f:name: {}
              f:port: {}
              f:protocol: {}
              f:targetPort: {}
            k:{"port":33060,"protocol":"TCP"}:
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
    - {name: mysql, protocol: TCP, port: 3306, targetPort: mysql}
    - {name: mysqlx, protocol: TCP, port: 33060, targetPort: mysqlx}
    selector: {app.kubernetes.io/created-by: moco, app.kubernetes.io/instance: shop, app.kubernetes.io/name: mysql, moco.cybozu.com/role: replica}
    clusterIP: 10.96.1.235
    clusterIPs: [10.96.1.235]
    type: ClusterIP
    sessionAffinity: None
    ipFamilies: [IPv4]
    ipFamilyPolicy: SingleStack
    internalTrafficPolicy: Cluster
  status:
    loadBalancer: {}
