# Recorded from the release by tests.compatibility.record. Never edit it.
objects:
- apiVersion: apps.kubeblocks.io/v1alpha1
  kind: Cluster
  metadata: {generation: 2, name: cache, namespace: manage-kubeblocks, uid: 38ef6aac-fc07-4128-adf3-e3e779395ec9}
  spec:
    componentSpecs:
    - {componentDef: cache-proxy, name: proxy, replicas: 2}
    services:
    - annotations: {example.com/pool: office}
      componentSelector: proxy
      name: proxy-office
      serviceName: proxy-office
      spec:
        externalTrafficPolicy: Cluster
        ports:
        - {name: client, nodePort: 30080, port: 6380, targetPort: client}
        - {name: console, nodePort: 30079, port: 16379, targetPort: console}
        type: LoadBalancer
    - componentSelector: proxy
      name: proxy-internet
      serviceName: proxy-internet
      spec:
        ports:
        - {name: client, port: 6380, targetPort: client}
        - {name: console, port: 16379, targetPort: console}
        type: LoadBalancer
    terminationPolicy: Delete
- apiVersion: apps.kubeblocks.io/v1alpha1
  kind: OpsRequest
  metadata: {generation: 1, name: cache-expose, namespace: manage-kubeblocks, uid: c0eff840-e90e-4e08-b31f-e9c131786374}
  spec:
    clusterName: cache
    expose:
    - componentName: proxy
      services:
      - {name: internet, roleSelector: '', serviceType: LoadBalancer}
      switch: Enable
    preConditionDeadlineSeconds: 0
    type: Expose
  status:
    completionTimestamp: '2026-12-25T16:20:00Z'
    conditions:
    - {lastTransitionTime: '2026-12-25T16:20:00Z', message: 'the request is valid, and the Cluster''s entries say what it asks', observedGeneration: 1, reason: ValidateOpsRequestPassed, status: 'True', type: Validated}
    - {lastTransitionTime: '2026-12-25T16:20:00Z', message: every Service is as asked, observedGeneration: 1, reason: ExposeStarted, status: 'True', type: Exposing}
    - {lastTransitionTime: '2026-12-25T16:20:00Z', message: every Service is as asked, observedGeneration: 1, reason: OpsRequestProcessedSuccessfully, status: 'True', type: Succeed}
    phase: Succeed
    progress: 1/1
    startTimestamp: '2026-12-25T16:20:00Z'
- apiVersion: v1
  kind: Service
  metadata:
    name: cache-proxy
    namespace: manage-kubeblocks
    uid: 5d443f25-d950-431a-a1c8-ea1688d0f052
    labels: {app.kubernetes.io/instance: cache, app.kubernetes.io/managed-by: kubeblocks, apps.kubeblocks.io/component-name: proxy}
    annotations: {moorline.dev/declared: '{"v":1,"name":"cache-proxy","by":"Cluster/cache","layers":{"Cluster/cache''s built-ins":["metadata.labels[app.kubernetes.io/managed-by]","metadata.labels[app.kubernetes.io/instance]","metadata.labels[apps.kubeblocks.io/component-name]","spec.type","spec.selector"],"owner":["metadata.ownerReferences[38ef6aac-fc07-4128-adf3-e3e779395ec9]"],"ComponentDefinition/cache-proxy":["spec.ports[client].name","spec.ports[client].port","spec.ports[client].targetPort","spec.ports[console].name","spec.ports[console].port","spec.ports[console].targetPort"]},"ports":[["client",6380,"TCP"],["console",16379,"TCP"]]}'}
    ownerReferences:
    - {apiVersion: apps.kubeblocks.io/v1alpha1, kind: Cluster, name: cache, uid: 38ef6aac-fc07-4128-adf3-e3e779395ec9, controller: true}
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
            f:apps.kubeblocks.io/component-name: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"38ef6aac-fc07-4128-adf3-e3e779395ec9"}: {}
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
    clusterIP: 10.96.194.207
    clusterIPs: [10.96.194.207]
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
    namespace: manage-kubeblocks
    uid: 3abefd45-c06f-415d-b28e-cfb175e76cea
    labels: {app.kubernetes.io/instance: cache, app.kubernetes.io/managed-by: kubeblocks}
    annotations: {moorline.dev/declared: '{"v":1,"name":"cache-proxy-internet","by":"Cluster/cache","layers":{"Cluster/cache''s built-ins":["metadata.labels[app.kubernetes.io/managed-by]","metadata.labels[app.kubernetes.io/instance]"],"Cluster/cache":["spec.type","spec.selector","spec.ports[client].name","spec.ports[client].port","spec.ports[client].targetPort","spec.ports[console].name","spec.ports[console].port","spec.ports[console].targetPort"],"owner":["metadata.ownerReferences[38ef6aac-fc07-4128-adf3-e3e779395ec9]"]},"ports":[["client",6380,"TCP"],["console",16379,"TCP"]]}'}
    ownerReferences:
    - {apiVersion: apps.kubeblocks.io/v1alpha1, kind: Cluster, name: cache, uid: 38ef6aac-fc07-4128-adf3-e3e779395ec9, controller: true}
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
          f:ownerReferences:
            .: {}
            k:{"uid":"38ef6aac-fc07-4128-adf3-e3e779395ec9"}: {}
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
    - manager: sandbox
      operation: Update
      apiVersion: v1
      time: '2026-12-25T16:20:00Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:loadBalancer:
            f:ingress: {}
      subresource: status
  spec:
    ports:
    - {name: client, protocol: TCP, port: 6380, targetPort: client, nodePort: 30117}
    - {name: console, protocol: TCP, port: 16379, targetPort: console, nodePort: 32201}
    selector: {app.kubernetes.io/instance: cache, app.kubernetes.io/managed-by: kubeblocks, apps.kubeblocks.io/component-name: proxy}
    clusterIP: 10.96.154.166
    clusterIPs: [10.96.154.166]
    type: LoadBalancer
    sessionAffinity: None
    externalTrafficPolicy: Cluster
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
    name: cache-proxy-office
    namespace: manage-kubeblocks
    uid: 1eb282fe-9997-4505-a8bd-1b799ecbacd3
    labels: {app.kubernetes.io/instance: cache, app.kubernetes.io/managed-by: kubeblocks}
    annotations: {example.com/pool: office, moorline.dev/declared: '{"v":1,"name":"cache-proxy-office","by":"Cluster/cache","layers":{"Cluster/cache''s built-ins":["metadata.labels[app.kubernetes.io/managed-by]","metadata.labels[app.kubernetes.io/instance]"],"Cluster/cache":["metadata.annotations[example.com/pool]","spec.externalTrafficPolicy","spec.type","spec.selector","spec.ports[client].name","spec.ports[client].nodePort","spec.ports[client].port","spec.ports[client].targetPort","spec.ports[console].name","spec.ports[console].nodePort","spec.ports[console].port","spec.ports[console].targetPort"],"owner":["metadata.ownerReferences[38ef6aac-fc07-4128-adf3-e3e779395ec9]"]},"ports":[["client",6380,"TCP"],["console",16379,"TCP"]]}'}
    ownerReferences:
    - {apiVersion: apps.kubeblocks.io/v1alpha1, kind: Cluster, name: cache, uid: 38ef6aac-fc07-4128-adf3-e3e779395ec9, controller: true}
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
            f:example.com/pool: {}
            f:moorline.dev/declared: {}
          f:labels:
            .: {}
            f:app.kubernetes.io/instance: {}
            f:app.kubernetes.io/managed-by: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"38ef6aac-fc07-4128-adf3-e3e779395ec9"}: {}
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
    - manager: sandbox
      operation: Update
      apiVersion: v1
      time: '2026-12-25T16:20:00Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:loadBalancer:
            f:ingress: {}
      subresource: status
  spec:
    ports:
    - {name: client, protocol: TCP, port: 6380, targetPort: client, nodePort: 30080}
    - {name: console, protocol: TCP, port: 16379, targetPort: console, nodePort: 30079}
    selector: {app.kubernetes.io/instance: cache, app.kubernetes.io/managed-by: kubeblocks, apps.kubeblocks.io/component-name: proxy}
    clusterIP: 10.96.100.101
    clusterIPs: [10.96.100.101]
    type: LoadBalancer
    sessionAffinity: None
    externalTrafficPolicy: Cluster
    ipFamilies: [IPv4]
    ipFamilyPolicy: SingleStack
    allocateLoadBalancerNodePorts: true
    internalTrafficPolicy: Cluster
  status:
    loadBalancer:
      ingress:
      - {ip: 192.0.2.10, ipMode: VIP}
