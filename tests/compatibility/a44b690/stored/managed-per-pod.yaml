# Recorded from the release by tests.compatibility.record. Never edit it.
objects:
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: db, namespace: managed-per-pod, uid: ba536553-e415-405a-9ef2-b5fd7e3cd25e, generation: 1}
  spec:
    replicas: 2
    selector:
      matchLabels: {app: a}
    template:
      metadata:
        labels: {app: a}
      spec:
        containers:
        - name: main
          image: none
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          imagePullPolicy: Always
        restartPolicy: Always
        terminationGracePeriodSeconds: 30
        dnsPolicy: ClusterFirst
        securityContext: {}
        schedulerName: default-scheduler
    serviceName: db
    podManagementPolicy: OrderedReady
    updateStrategy:
      type: RollingUpdate
      rollingUpdate: {partition: 0}
    revisionHistoryLimit: 10
    persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain, whenScaled: Retain}
  status: {replicas: 0, availableReplicas: 0}
- apiVersion: moorline.dev/v1alpha1
  kind: ManagedService
  metadata: {generation: 1, name: web, namespace: managed-per-pod, uid: 0236e1cb-ebbf-4225-8d9c-a58e5f13c977}
  spec:
    perPod: {statefulSet: db}
    template:
      spec:
        ports:
        - {name: web, port: 80}
        selector: {app: a}
        type: NodePort
  status:
    conditions:
    - {lastTransitionTime: '2026-12-25T16:19:59Z', message: service/web-0 is as declared (and 1 more), observedGeneration: 1, reason: AsDeclared, status: 'True', type: Ready}
    - {lastTransitionTime: '2026-12-25T16:19:59Z', message: 'service/web-1: the selector app=a,statefulset.kubernetes.io/pod-name=db-1 matches no ready pod, so the Service would get no traffic', observedGeneration: 1, reason: NoReadyPods, status: 'True', type: NoReadyPods}
    observedGeneration: 1
    services:
    - clusterIPs: [10.96.159.7]
      name: web-0
      ports:
      - {name: web, nodePort: 31903, port: 80, protocol: TCP}
      type: NodePort
      uid: 707101cb-7094-409a-bfd8-3e396f03be19
    - awaitsPods: warned
      clusterIPs: [10.96.81.118]
      name: web-1
      ports:
      - {name: web, nodePort: 31013, port: 80, protocol: TCP}
      type: NodePort
      uid: 975e112d-bd63-4a3b-8a85-4db61c1eab41
    summary: {address: 10.96.159.7, ports: '80:31903', service: web-0 +1, type: NodePort}
- apiVersion: v1
  kind: Service
  metadata:
    name: web-0
    namespace: managed-per-pod
    uid: 707101cb-7094-409a-bfd8-3e396f03be19
    annotations: {moorline.dev/declared: '{"v":1,"name":"web-0","by":"ManagedService/web","layers":{"perPod":["spec.selector"],"template":["spec.type","spec.ports[web].name","spec.ports[web].port"],"owner":["metadata.ownerReferences[0236e1cb-ebbf-4225-8d9c-a58e5f13c977]"]},"ports":[["web",80,"TCP"]]}'}
    ownerReferences:
    - {apiVersion: moorline.dev/v1alpha1, kind: ManagedService, name: web, uid: 0236e1cb-ebbf-4225-8d9c-a58e5f13c977, controller: true}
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
          f:ownerReferences:
            .: {}
            k:{"uid":"0236e1cb-ebbf-4225-8d9c-a58e5f13c977"}: {}
        f:spec:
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
    - {name: web, protocol: TCP, port: 80, targetPort: 80, nodePort: 31903}
    selector: {app: a, statefulset.kubernetes.io/pod-name: db-0}
    clusterIP: 10.96.159.7
    clusterIPs: [10.96.159.7]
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
    name: web-1
    namespace: managed-per-pod
    uid: 975e112d-bd63-4a3b-8a85-4db61c1eab41
    annotations: {moorline.dev/declared: '{"v":1,"name":"web-1","by":"ManagedService/web","layers":{"perPod":["spec.selector"],"template":["spec.type","spec.ports[web].name","spec.ports[web].port"],"owner":["metadata.ownerReferences[0236e1cb-ebbf-4225-8d9c-a58e5f13c977]"]},"ports":[["web",80,"TCP"]]}'}
    ownerReferences:
    - {apiVersion: moorline.dev/v1alpha1, kind: ManagedService, name: web, uid: 0236e1cb-ebbf-4225-8d9c-a58e5f13c977, controller: true}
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
          f:ownerReferences:
            .: {}
            k:{"uid":"0236e1cb-ebbf-4225-8d9c-a58e5f13c977"}: {}
        f:spec:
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
    - {name: web, protocol: TCP, port: 80, targetPort: 80, nodePort: 31013}
    selector: {app: a, statefulset.kubernetes.io/pod-name: db-1}
    clusterIP: 10.96.81.118
    clusterIPs: [10.96.81.118]
    type: NodePort
    sessionAffinity: None
    externalTrafficPolicy: Cluster
    ipFamilies: [IPv4]
    ipFamilyPolicy: SingleStack
    internalTrafficPolicy: Cluster
  status:
    loadBalancer: {}
