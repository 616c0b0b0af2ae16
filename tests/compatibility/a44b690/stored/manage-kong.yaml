# Recorded from the release by tests.compatibility.record. Never edit it.
objects:
- apiVersion: gateway-operator.konghq.com/v1beta1
  kind: GatewayConfiguration
  metadata: {generation: 1, name: edge, namespace: manage-kong, uid: 9616c712-4c2e-47aa-b900-98f59df80c63}
  spec:
    dataPlaneOptions:
      network:
        services:
          ingress: {externalTrafficPolicy: Cluster, type: LoadBalancer}
- apiVersion: gateway.networking.k8s.io/v1
  kind: Gateway
  metadata: {generation: 1, name: edge, namespace: manage-kong, uid: 5cad4e7b-84cf-4b10-b8ab-57fd3e74fc21}
  spec:
    gatewayClassName: edge
    listeners:
    - {name: http, port: 80, protocol: HTTP}
- apiVersion: gateway-operator.konghq.com/v1beta1
  kind: DataPlane
  metadata:
    annotations: {moorline.dev/declared-digest: 1a6b969140eb90ba}
    generation: 1
    labels: {gateway-operator.konghq.com/managed-by: gateway}
    name: edge-a1cb1
    namespace: manage-kong
    ownerReferences:
    - {apiVersion: gateway.networking.k8s.io/v1, controller: true, kind: Gateway, name: edge, uid: 5cad4e7b-84cf-4b10-b8ab-57fd3e74fc21}
    uid: 5322f032-feee-4293-8262-3f643ee9fac8
  spec:
    deployment:
      podTemplateSpec:
        spec:
          containers:
          - {image: 'kong:3.9', name: proxy}
    network:
      services:
        ingress:
          externalTrafficPolicy: Cluster
          ports:
          - {name: http, port: 80, targetPort: 8000}
          type: LoadBalancer
- apiVersion: v1
  kind: Service
  metadata:
    name: dataplane-admin-edge-a1cb1-c54de
    namespace: manage-kong
    uid: 3006b9f2-d4cf-4e8d-837e-eaf4c3073771
    labels: {app: edge-a1cb1, gateway-operator.konghq.com/dataplane-service-state: live, gateway-operator.konghq.com/dataplane-service-type: admin, gateway-operator.konghq.com/managed-by: dataplane}
    annotations: {moorline.dev/declared: '{"v":1,"name":"dataplane-admin-edge-a1cb1-c54de","by":"Gateway/edge","layers":{"Gateway/edge''s built-ins":["metadata.labels[app]","metadata.labels[gateway-operator.konghq.com/managed-by]","metadata.labels[gateway-operator.konghq.com/dataplane-service-type]","metadata.labels[gateway-operator.konghq.com/dataplane-service-state]","spec.selector","spec.type","spec.clusterIP","spec.publishNotReadyAddresses","spec.ports[admin].name","spec.ports[admin].port","spec.ports[admin].protocol","spec.ports[admin].targetPort"],"owner":["metadata.ownerReferences[5322f032-feee-4293-8262-3f643ee9fac8]"]},"ports":[["admin",8444,"TCP"]]}'}
    ownerReferences:
    - {apiVersion: gateway-operator.konghq.com/v1beta1, kind: DataPlane, name: edge-a1cb1, uid: 5322f032-feee-4293-8262-3f643ee9fac8, controller: true}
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
            f:app: {}
            f:gateway-operator.konghq.com/dataplane-service-state: {}
            f:gateway-operator.konghq.com/dataplane-service-type: {}
            f:gateway-operator.konghq.com/managed-by: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"5322f032-feee-4293-8262-3f643ee9fac8"}: {}
        f:spec:
          f:clusterIP: {}
          f:internalTrafficPolicy: {}
          f:ports:
            .: {}
            k:{"port":8444,"protocol":"TCP"}:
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
    - {name: admin, protocol: TCP, port: 8444, targetPort: 8444}
    selector: {app: edge-a1cb1}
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
    name: dataplane-ingress-edge-a1cb1-8686f
    namespace: manage-kong
    uid: 8241d2f4-cc69-45c8-bca7-ce11091da482
    labels: {app: edge-a1cb1, gateway-operator.konghq.com/dataplane-service-state: live, gateway-operator.konghq.com/dataplane-service-type: ingress, gateway-operator.konghq.com/managed-by: dataplane}
    annotations: {moorline.dev/declared: '{"v":1,"name":"dataplane-ingress-edge-a1cb1-8686f","by":"Gateway/edge","layers":{"Gateway/edge''s built-ins":["metadata.labels[app]","metadata.labels[gateway-operator.konghq.com/managed-by]","metadata.labels[gateway-operator.konghq.com/dataplane-service-type]","metadata.labels[gateway-operator.konghq.com/dataplane-service-state]","spec.selector"],"GatewayConfiguration/edge":["spec.type","spec.externalTrafficPolicy"],"owner":["metadata.ownerReferences[5322f032-feee-4293-8262-3f643ee9fac8]"],"Gateway/edge":["spec.ports[http].name","spec.ports[http].port","spec.ports[http].targetPort","spec.ports[http].protocol"]},"ports":[["http",80,"TCP"]]}'}
    ownerReferences:
    - {apiVersion: gateway-operator.konghq.com/v1beta1, kind: DataPlane, name: edge-a1cb1, uid: 5322f032-feee-4293-8262-3f643ee9fac8, controller: true}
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
            f:app: {}
            f:gateway-operator.konghq.com/dataplane-service-state: {}
            f:gateway-operator.konghq.com/dataplane-service-type: {}
            f:gateway-operator.konghq.com/managed-by: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"5322f032-feee-4293-8262-3f643ee9fac8"}: {}
        f:spec:
          f:allocateLoadBalancerNodePorts: {}
          f:externalTrafficPolicy: {}
          f:internalTrafficPolicy: {}
          f:ports:
            .: {}
            k:{"port":80,"protocol":"TCP"}:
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
      time: '2026-12-25T16:20:01Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:loadBalancer:
            f:ingress: {}
      subresource: status
  spec:
    ports:
    - {name: http, protocol: TCP, port: 80, targetPort: 8000, nodePort: 30991}
    selector: {app: edge-a1cb1}
    clusterIP: 10.96.145.98
    clusterIPs: [10.96.145.98]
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
