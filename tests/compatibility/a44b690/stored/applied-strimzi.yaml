# Recorded from the release by tests.compatibility.record. Never edit it.
input:
- apiVersion: kafka.strimzi.io/v1beta2
  kind: KafkaConnect
  metadata:
    name: events
    labels: {team: data}
  spec: {bootstrapServers: 'kafka-bootstrap:9092', replicas: 1}
objects:
- apiVersion: v1
  kind: Service
  metadata:
    name: events-connect
    namespace: applied-strimzi
    uid: cd064653-e1bd-413e-806f-8af91c08a007
    labels: {app.kubernetes.io/instance: events, app.kubernetes.io/managed-by: strimzi-cluster-operator, app.kubernetes.io/name: kafka-connect, app.kubernetes.io/part-of: strimzi-events, strimzi.io/cluster: events, strimzi.io/component-type: kafka-connect, strimzi.io/kind: KafkaConnect, strimzi.io/name: events-connect, team: data}
    annotations: {moorline.dev/declared: '{"v":1,"name":"events-connect","by":"apply","layers":{"KafkaConnect/events''s built-ins":["metadata.labels[strimzi.io/cluster]","metadata.labels[strimzi.io/kind]","metadata.labels[strimzi.io/name]","metadata.labels[strimzi.io/component-type]","metadata.labels[app.kubernetes.io/name]","metadata.labels[app.kubernetes.io/instance]","metadata.labels[app.kubernetes.io/part-of]","metadata.labels[app.kubernetes.io/managed-by]","spec.type","spec.selector","spec.clusterIP","spec.publishNotReadyAddresses","spec.ports[rest-api].name","spec.ports[rest-api].port","spec.ports[rest-api].protocol","spec.ports[rest-api].targetPort"],"KafkaConnect/events":["metadata.labels[team]"]},"ports":[["rest-api",8083,"TCP"]],"accepted":["Strimzi"]}'}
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
            f:app.kubernetes.io/instance: {}
            f:app.kubernetes.io/managed-by: {}
            f:app.kubernetes.io/name: {}
            f:app.kubernetes.io/part-of: {}
            f:strimzi.io/cluster: {}
            f:strimzi.io/component-type: {}
            f:strimzi.io/kind: {}
            f:strimzi.io/name: {}
            f:team: {}
        f:spec:
          f:clusterIP: {}
          f:internalTrafficPolicy: {}
          f:ports:
            .: {}
            k:{"port":8083,"protocol":"TCP"}:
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
    - {name: rest-api, protocol: TCP, port: 8083, targetPort: 8083}
    selector: {strimzi.io/cluster: events, strimzi.io/kind: KafkaConnect, strimzi.io/name: events-connect}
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
    name: events-connect-api
    namespace: applied-strimzi
    uid: e6f007c8-0e29-49ca-948f-07f6eb98af3d
    labels: {app.kubernetes.io/instance: events, app.kubernetes.io/managed-by: strimzi-cluster-operator, app.kubernetes.io/name: kafka-connect, app.kubernetes.io/part-of: strimzi-events, strimzi.io/cluster: events, strimzi.io/component-type: kafka-connect, strimzi.io/kind: KafkaConnect, strimzi.io/name: events-connect, team: data}
    annotations: {moorline.dev/declared: '{"v":1,"name":"events-connect-api","by":"apply","layers":{"KafkaConnect/events''s built-ins":["metadata.labels[strimzi.io/cluster]","metadata.labels[strimzi.io/kind]","metadata.labels[strimzi.io/name]","metadata.labels[strimzi.io/component-type]","metadata.labels[app.kubernetes.io/name]","metadata.labels[app.kubernetes.io/instance]","metadata.labels[app.kubernetes.io/part-of]","metadata.labels[app.kubernetes.io/managed-by]","spec.type","spec.selector","spec.ports[rest-api].name","spec.ports[rest-api].port","spec.ports[rest-api].protocol","spec.ports[rest-api].targetPort"],"KafkaConnect/events":["metadata.labels[team]"]},"ports":[["rest-api",8083,"TCP"]],"accepted":["Strimzi"]}'}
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
            f:app.kubernetes.io/instance: {}
            f:app.kubernetes.io/managed-by: {}
            f:app.kubernetes.io/name: {}
            f:app.kubernetes.io/part-of: {}
            f:strimzi.io/cluster: {}
            f:strimzi.io/component-type: {}
            f:strimzi.io/kind: {}
            f:strimzi.io/name: {}
            f:team: {}
        f:spec:
          f:internalTrafficPolicy: {}
          f:ports:
            .: {}
            k:{"port":8083,"protocol":"TCP"}:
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
    - {name: rest-api, protocol: TCP, port: 8083, targetPort: 8083}
    selector: {strimzi.io/cluster: events, strimzi.io/kind: KafkaConnect, strimzi.io/name: events-connect}
    clusterIP: 10.96.145.208
    clusterIPs: [10.96.145.208]
    type: ClusterIP
    sessionAffinity: None
    ipFamilies: [IPv4]
    ipFamilyPolicy: SingleStack
    internalTrafficPolicy: Cluster
  status:
    loadBalancer: {}
