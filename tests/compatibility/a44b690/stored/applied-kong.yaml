# Recorded from the release by tests.compatibility.record. Never edit it.
input:
- apiVersion: gateway.networking.k8s.io/v1
  kind: Gateway
  metadata: {name: edge}
  spec:
    gatewayClassName: edge
    listeners:
    - {name: http, port: 80, protocol: HTTP}
- apiVersion: gateway.networking.k8s.io/v1
  kind: GatewayClass
  metadata: {name: edge}
  spec:
    controllerName: konghq.com/gateway-operator
    parametersRef: {group: gateway-operator.konghq.com, kind: GatewayConfiguration, name: edge, namespace: applied-kong}
- apiVersion: gateway-operator.konghq.com/v1beta1
  kind: GatewayConfiguration
  metadata: {name: edge}
  spec:
    dataPlaneOptions:
      network:
        services:
          ingress: {type: LoadBalancer, externalTrafficPolicy: Cluster}
objects:
- apiVersion: v1
  kind: Service
  metadata:
    name: dataplane-admin-edge-a1cb1-c54de
    namespace: applied-kong
    uid: 8f85ca09-f61d-477c-bf11-a3d1525b742b
    labels: {app: edge-a1cb1, gateway-operator.konghq.com/dataplane-service-state: live, gateway-operator.konghq.com/dataplane-service-type: admin, gateway-operator.konghq.com/managed-by: dataplane}
    annotations: {moorline.dev/declared: '{"v":1,"name":"dataplane-admin-edge-a1cb1-c54de","by":"apply","layers":{"Gateway/edge''s built-ins":["metadata.labels[app]","metadata.labels[gateway-operator.konghq.com/managed-by]","metadata.labels[gateway-operator.konghq.com/dataplane-service-type]","metadata.labels[gateway-operator.konghq.com/dataplane-service-state]","spec.selector","spec.type","spec.clusterIP","spec.publishNotReadyAddresses","spec.ports[admin].name","spec.ports[admin].port","spec.ports[admin].protocol","spec.ports[admin].targetPort"]},"ports":[["admin",8444,"TCP"]],"accepted":["Kong"]}'}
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
            f:app: {}
            f:gateway-operator.konghq.com/dataplane-service-state: {}
            f:gateway-operator.konghq.com/dataplane-service-type: {}
            f:gateway-operator.konghq.com/managed-by: {}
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
    namespace: applied-kong
    uid: faccf76b-36c9-48d4-a891-eee193392d82
    labels: {app: edge-a1cb1, gateway-operator.konghq.com/dataplane-service-state: live, gateway-operator.konghq.com/dataplane-service-type: ingress, gateway-operator.konghq.com/managed-by: dataplane}
    annotations: {moorline.dev/declared: '{"v":1,"name":"dataplane-ingress-edge-a1cb1-8686f","by":"apply","layers":{"Gateway/edge''s built-ins":["metadata.labels[app]","metadata.labels[gateway-operator.konghq.com/managed-by]","metadata.labels[gateway-operator.konghq.com/dataplane-service-type]","metadata.labels[gateway-operator.konghq.com/dataplane-service-state]","spec.selector"],"GatewayConfiguration/edge":["spec.type","spec.externalTrafficPolicy"],"Gateway/edge":["spec.ports[http].name","spec.ports[http].port","spec.ports[http].targetPort","spec.ports[http].protocol"]},"ports":[["http",80,"TCP"]],"accepted":["Kong"]}'}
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
            f:app: {}
            f:gateway-operator.konghq.com/dataplane-service-state: {}
            f:gateway-operator.konghq.com/dataplane-service-type: {}
            f:gateway-operator.konghq.com/managed-by: {}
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
  spec:
    ports:
    - {name: http, protocol: TCP, port: 80, targetPort: 8000, nodePort: 30348}
    selector: {app: edge-a1cb1}
    clusterIP: 10.96.178.90
    clusterIPs: [10.96.178.90]
    type: LoadBalancer
    sessionAffinity: None
    externalTrafficPolicy: Cluster
    ipFamilies: [IPv4]
    ipFamilyPolicy: SingleStack
    allocateLoadBalancerNodePorts: true
    internalTrafficPolicy: Cluster
  status:
    loadBalancer: {}
