# Recorded from the release by tests.compatibility.record. Never edit it.
objects:
- apiVersion: moorline.dev/v1alpha1
  kind: ServiceProfile
  metadata:
    annotations: {example.com/pool: blue, moorline.dev/applied-keys: '{"v":1,"labels":["app","tier"],"annotations":["example.com/pool"]}', theirs: kept}
    generation: 1
    labels: {app: shop, theirs: kept, tier: web}
    name: applied-keys
    uid: 3553103c-77a4-4157-bacf-4f99a27605b2
  spec:
    template:
      spec: {type: NodePort}
- apiVersion: moorline.dev/v1alpha1
  kind: ServiceProfile
  metadata: {generation: 1, name: local-overridden, uid: ab4a56cb-8df6-4a3e-8636-83b4cda24547}
  spec:
    template:
      spec: {externalTrafficPolicy: Local}
- apiVersion: moorline.dev/v1alpha1
  kind: ServiceProfile
  metadata: {generation: 1, name: office-managed-plain, uid: 2d5d3f70-dfba-4efb-9341-7b7bc10d1e9a}
  spec:
    template:
      spec:
        loadBalancerSourceRanges: [192.0.2.0/24]
- apiVersion: gateway.networking.k8s.io/v1
  kind: GatewayClass
  metadata: {generation: 1, name: edge, uid: 676db60a-c014-409b-ab86-01759f8dfcef}
  spec:
    controllerName: konghq.com/gateway-operator
    parametersRef: {group: gateway-operator.konghq.com, kind: GatewayConfiguration, name: edge, namespace: manage-kong}
- apiVersion: apps.kubeblocks.io/v1alpha1
  kind: ComponentDefinition
  metadata: {generation: 1, name: cache-proxy, uid: 06911935-e0b9-4ff4-9aee-05b1d80bf3c9}
  spec:
    runtime:
      containers:
      - image: registry.example/proxy:1
        name: proxy
        ports:
        - {containerPort: 6380, name: client}
        - {containerPort: 16379, name: console}
    services:
    - name: default
      spec:
        ports:
        - {name: client, port: 6380, targetPort: client}
        - {name: console, port: 16379, targetPort: console}
