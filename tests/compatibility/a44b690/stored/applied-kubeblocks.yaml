# Recorded from the release by tests.compatibility.record. Never edit it.
input:
- apiVersion: apps.kubeblocks.io/v1alpha1
  kind: ComponentDefinition
  metadata: {name: cache-proxy}
  spec:
    runtime:
      containers:
      - name: proxy
        image: registry.example/proxy:1
        ports:
        - {name: client, containerPort: 6380}
        - {name: console, containerPort: 16379}
    services:
    - name: default
      spec:
        ports:
        - {name: client, port: 6380, targetPort: client}
        - {name: console, port: 16379, targetPort: console}
- apiVersion: apps.kubeblocks.io/v1alpha1
  kind: Cluster
  metadata: {name: cache}
  spec:
    terminationPolicy: Delete
    componentSpecs:
    - {name: proxy, componentDef: cache-proxy, replicas: 2}
    services:
    - name: proxy-office
      serviceName: proxy-office
      componentSelector: proxy
      annotations: {example.com/pool: office}
      spec:
        type: LoadBalancer
        externalTrafficPolicy: Cluster
        ports:
        - {name: client, port: 6380, targetPort: client, nodePort: 30070}
        - {name: console, port: 16379, targetPort: console, nodePort: 30071}
- apiVersion: apps.kubeblocks.io/v1alpha1
  kind: OpsRequest
  metadata: {name: cache-expose}
  spec:
    clusterName: cache
    type: Expose
    preConditionDeadlineSeconds: 0
    expose:
    - componentName: proxy
      switch: Enable
      services:
      - {name: internet, roleSelector: '', serviceType: LoadBalancer}
objects:
- apiVersion: v1
  kind: Service
  metadata:
    name: cache-proxy
    namespace: applied-kubeblocks
    uid: 8206b8da-e04b-404c-80ae-a60205f2d3c2
    labels: {app.kubernetes.io/instance: cache, app.kubernetes.io/managed-by: kubeblocks, apps.kubeblocks.io/component-name: proxy}
    annotations: {moorline.dev/declared: '{"v":1,"name":"cache-proxy","by":"apply","layers":{"Cluster/cache''s built-ins":["metadata.labels[app.kubernetes.io/managed-by]","metadata.labels[app.kubernetes.io/instance]","metadata.labels[apps.kubeblocks.io/component-name]","spec.type","spec.selector"],"ComponentDefinition/cache-proxy":["spec.ports[client].name","spec.ports[client].port","spec.ports[client].targetPort","spec.ports[console].name","spec.ports[console].port","spec.ports[console].targetPort"]},"ports":[["client",6380,"TCP"],["console",16379,"TCP"]],"accepted":["KubeBlocks"]}'}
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
          f:labels:
            .: {}
            f:app.kubernetes.io/instance: {}
            f:app.kubernetes.io/managed-by: {}
            f:apps.kubeblocks.io/component-name: {}
        f:spec:
          f:internalTrafficPolicy: {}
          f:ports:
            .: {}
            k:{"port":6380,"protocol":"TCP"}:
              .: {}
              f:name: {}
              f:port: {}
              f:protocol: {}
              f:targetPort: {}
            k:{"port":16379,"protocol":"TCP"}:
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
    - {name: client, protocol: TCP, port: 6380, targetPort: client}
    - {name: console, protocol: TCP, port: 16379, targetPort: console}
    selector: {app.kubernetes.io/instance: cache, app.kubernetes.io/managed-by: kubeblocks, apps.kubeblocks.io/component-name: proxy}
    clusterIP: 10.96.91.66
    clusterIPs: [10.96.91.66]
    type: ClusterIP
    sessionAffinity: None
    ipFamilies: [IPv4]
    ipFamilyPolicy: SingleStack
    internalTrafficPolicy: Cluster
  status:
    loadBalancer: {}
- apiVersion: v1
  kind: Service
  metadata:
    name: cache-proxy-internet
    namespace: applied-kubeblocks
    uid: a59ca51d-b0dd-4f07-a500-e133ce86dd59
    labels: {app.kubernetes.io/instance: cache, app.kubernetes.io/managed-by: kubeblocks}
    annotations: {moorline.dev/declared: '{"v":1,"name":"cache-proxy-internet","by":"apply","layers":{"OpsRequest/cache-expose''s built-ins":["metadata.labels[app.kubernetes.io/managed-by]","metadata.labels[app.kubernetes.io/instance]"],"OpsRequest/cache-expose":["spec.type","spec.selector"],"ComponentDefinition/cache-proxy":["spec.ports[client].name","spec.ports[client].port","spec.ports[client].targetPort","spec.ports[console].name","spec.ports[console].port","spec.ports[console].targetPort"]},"ports":[["client",6380,"TCP"],["console",16379,"TCP"]],"accepted":["KubeBlocks"]}'}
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
          f:labels:
            .: {}
            f:app.kubernetes.io/instance: {}
            f:app.kubernetes.io/managed-by: {}
        f:spec:
          f:allocateLoadBalancerNodePorts: {}
          f:externalTrafficPolicy: {}
          f:internalTrafficPolicy: {}
          f:ports:
            .: {}
            k:{"port":6380,"protocol":"TCP"}:
              .: {}
              f:name: {}
              f:port: {}
              f:protocol: {}
              f:targetPort: {}
            k:{"port":16379,"protocol":"TCP"}:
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
    - {name: client, protocol: TCP, port: 6380, targetPort: client, nodePort: 30851}
    - {name: console, protocol: TCP, port: 16379, targetPort: console, nodePort: 32569}
    selector: {app.kubernetes.io/instance: cache, app.kubernetes.io/managed-by: kubeblocks, apps.kubeblocks.io/component-name: proxy}
    clusterIP: 10.96.136.232
    clusterIPs: [10.96.136.232]
    type: LoadBalancer
    sessionAffinity: None
    externalTrafficPolicy: Cluster
    ipFamilies: [IPv4]
    ipFamilyPolicy: SingleStack
    allocateLoadBalancerNodePorts: true
    internalTrafficPolicy: Cluster
  status:
    loadBalancer: {}
- apiVersion: v1
  kind: Service
  metadata:
    name: cache-proxy-office
    namespace: applied-kubeblocks
    uid: 91c1774b-b17a-4227-a13b-1bc9e56f9516
    labels: {app.kubernetes.io/instance: cache, app.kubernetes.io/managed-by: kubeblocks}
    annotations: {example.com/pool: office, moorline.dev/declared: '{"v":1,"name":"cache-proxy-office","by":"apply","layers":{"Cluster/cache''s built-ins":["metadata.labels[app.kubernetes.io/managed-by]","metadata.labels[app.kubernetes.io/instance]"],"Cluster/cache":["metadata.annotations[example.com/pool]","spec.type","spec.externalTrafficPolicy","spec.selector","spec.ports[client].name","spec.ports[client].port","spec.ports[client].targetPort","spec.ports[client].nodePort","spec.ports[console].name","spec.ports[console].port","spec.ports[console].targetPort","spec.ports[console].nodePort"]},"ports":[["client",6380,"TCP"],["console",16379,"TCP"]],"accepted":["KubeBlocks"]}'}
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
            f:example.com/pool: {}
            f:moorline.dev/declared: {}
          f:labels:
            .: {}
            f:app.kubernetes.io/instance: {}
            f:app.kubernetes.io/managed-by: {}
        f:spec:
          f:allocateLoadBalancerNodePorts: {}
          f:externalTrafficPolicy: {}
          f:internalTrafficPolicy: {}
          f:ports:
            .: {}
            k:{"port":6380,"protocol":"TCP"}:
              .: {}
              f:name: {}
              f:nodePort: {}
              f:port: {}
              f:protocol: {}
              f:targetPort: {}
            k:{"port":16379,"protocol":"TCP"}:
              .: {}
              f:name: {}
              f:nodePort: {}
              f:port: {}
              f:protocol: {}
              f:targetPort: {}
          f:selector: {}
          f:sessionAffinity: {}
          f:type: {}
  spec:
    ports:
    - {name: client, protocol: TCP, port: 6380, targetPort: client, nodePort: 30070}
    - {name: console, protocol: TCP, port: 16379, targetPort: console, nodePort: 30071}
    selector: {app.kubernetes.io/instance: cache, app.kubernetes.io/managed-by: kubeblocks, apps.kubeblocks.io/component-name: proxy}
    clusterIP: 10.96.116.163
    clusterIPs: [10.96.116.163]
    type: LoadBalancer
    sessionAffinity: None
    externalTrafficPolicy: Cluster
    ipFamilies: [IPv4]
    ipFamilyPolicy: SingleStack
    allocateLoadBalancerNodePorts: true
    internalTrafficPolicy: Cluster
  status:
    loadBalancer: {}
