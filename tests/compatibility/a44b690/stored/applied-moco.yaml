# Recorded from the release by tests.compatibility.record. Never edit it.
input:
- apiVersion: moco.cybozu.com/v1beta2
  kind: MySQLCluster
  metadata: {name: shop}
  spec:
    replicas: 3
    podTemplate:
      spec:
        containers:
        - {name: mysqld, image: 'registry.example/mysql:8'}
    volumeClaimTemplates:
    - metadata: {name: mysql-data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 1Gi}
    primaryServiceTemplate:
      spec:
        type: NodePort
        ports:
        - {name: mysql, port: 3306, protocol: TCP, targetPort: mysql, nodePort: 30072}
objects:
- apiVersion: v1
  kind: Service
  metadata:
    name: moco-shop
    namespace: applied-moco
    uid: be9482a0-0d37-4b3a-ae81-858251ae0e8f
    labels: {app.kubernetes.io/created-by: moco, app.kubernetes.io/instance: shop, app.kubernetes.io/name: mysql}
    annotations: {moorline.dev/declared: '{"v":1,"name":"moco-shop","by":"apply","layers":{"MySQLCluster/shop''s built-ins":["metadata.labels[app.kubernetes.io/name]","metadata.labels[app.kubernetes.io/instance]","metadata.labels[app.kubernetes.io/created-by]","spec.clusterIP","spec.publishNotReadyAddresses","spec.selector","spec.ports[mysql].name","spec.ports[mysql].port","spec.ports[mysql].protocol","spec.ports[mysql].targetPort","spec.ports[mysqlx].name","spec.ports[mysqlx].port","spec.ports[mysqlx].protocol","spec.ports[mysqlx].targetPort","spec.ports[mysql-admin].name","spec.ports[mysql-admin].port","spec.ports[mysql-admin].protocol","spec.ports[mysql-admin].targetPort"]},"ports":[["mysql",3306,"TCP"],["mysqlx",33060,"TCP"],["mysql-admin",33062,"TCP"]],"accepted":["MOCO"]}'}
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
            f:app.kubernetes.io/created-by: {}
            f:app.kubernetes.io/instance: {}
            f:app.kubernetes.io/name: {}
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
    namespace: applied-moco
    uid: 2dc4a9f7-05c8-434c-913f-3e0f31ece1c4
    labels: {app.kubernetes.io/created-by: moco, app.kubernetes.io/instance: shop, app.kubernetes.io/name: mysql}
    annotations: {moorline.dev/declared: '{"v":1,"name":"moco-shop-primary","by":"apply","layers":{"MySQLCluster/shop''s built-ins":["metadata.labels[app.kubernetes.io/name]","metadata.labels[app.kubernetes.io/instance]","metadata.labels[app.kubernetes.io/created-by]","spec.selector","spec.ports[mysqlx].name","spec.ports[mysqlx].port","spec.ports[mysqlx].protocol","spec.ports[mysqlx].targetPort"],"MySQLCluster/shop":["spec.type","spec.ports[mysql].name","spec.ports[mysql].port","spec.ports[mysql].protocol","spec.ports[mysql].targetPort","spec.ports[mysql].nodePort"]},"ports":[["mysql",3306,"TCP"],["mysqlx",33060,"TCP"]],"accepted":["MOCO"]}'}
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
            f:app.kubernetes.io/created-by: {}
            f:app.kubernetes.io/instance: {}
            f:app.kubernetes.io/name: {}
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
    - {name: mysql, protocol: TCP, port: 3306, targetPort: mysql, nodePort: 30072}
    - {name: mysqlx, protocol: TCP, port: 33060, targetPort: mysqlx, nodePort: 30926}
    selector: {app.kubernetes.io/created-by: moco, app.kubernetes.io/instance: shop, app.kubernetes.io/name: mysql, moco.cybozu.com/role: primary}
    clusterIP: 10.96.187.184
    clusterIPs: [10.96.187.184]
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
    namespace: applied-moco
    uid: eca4c0b5-afe7-4687-9506-dd761f8dcc42
    labels: {app.kubernetes.io/created-by: moco, app.kubernetes.io/instance: shop, app.kubernetes.io/name: mysql}
    annotations: {moorline.dev/declared: '{"v":1,"name":"moco-shop-replica","by":"apply","layers":{"MySQLCluster/shop''s built-ins":["metadata.labels[app.kubernetes.io/name]","metadata.labels[app.kubernetes.io/instance]","metadata.labels[app.kubernetes.io/created-by]","spec.selector","spec.ports[mysql].name","spec.ports[mysql].port","spec.ports[mysql].protocol","spec.ports[mysql].targetPort","spec.ports[mysqlx].name","spec.ports[mysqlx].port","spec.ports[mysqlx].protocol","spec.ports[mysqlx].targetPort"]},"ports":[["mysql",3306,"TCP"],["mysqlx",33060,"TCP"]],"accepted":["MOCO"]}'}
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
            f:app.kubernetes.io/created-by: {}
            f:app.kubernetes.io/instance: {}
            f:app.kubernetes.io/name: {}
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
    clusterIP: 10.96.242.228
    clusterIPs: [10.96.242.228]
    type: ClusterIP
    sessionAffinity: None
    ipFamilies: [IPv4]
    ipFamilyPolicy: SingleStack
    internalTrafficPolicy: Cluster
  status:
    loadBalancer: {}
