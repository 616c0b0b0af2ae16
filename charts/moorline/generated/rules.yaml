# Written by `make generate`.
namespaced:
- apiGroups:
  - ""
  resources:
  - services
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - moorline.dev
  resources:
  - managedservices
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - moorline.dev
  resources:
  - managedservices/status
  verbs:
  - patch
- apiGroups:
  - moorline.dev
  resources:
  - serviceoverrides
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - moorline.dev
  resources:
  - serviceoverrides/status
  verbs:
  - patch
- apiGroups:
  - discovery.k8s.io
  resources:
  - endpointslices
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - discovery.k8s.io
  resources:
  - endpointslices/restricted
  verbs:
  - create
- apiGroups:
  - ""
  resources:
  - endpoints
  verbs:
  - list
  - watch
- apiGroups:
  - apps
  resources:
  - statefulsets
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - create
  - patch
cluster:
- apiGroups:
  - moorline.dev
  resources:
  - serviceprofiles
  verbs:
  - list
  - watch
- apiGroups:
  - moorline.dev
  resources:
  - clusterserviceoverrides
  verbs:
  - get
  - list
  - watch
clusterWide:
- apiGroups:
  - moorline.dev
  resources:
  - clusterserviceoverrides
  verbs:
  - patch
- apiGroups:
  - moorline.dev
  resources:
  - clusterserviceoverrides/status
  verbs:
  - patch
- apiGroups:
  - ""
  resources:
  - namespaces
  verbs:
  - get
  - list
  - watch
oneNamespace:
- apiGroups:
  - ""
  resources:
  - namespaces
  resourceNames:
  - WATCHED_NAMESPACE
  verbs:
  - get
  - list
  - watch
webhook:
- apiGroups:
  - admissionregistration.k8s.io
  resources:
  - mutatingwebhookconfigurations
  resourceNames:
  - WEBHOOK_CONFIGURATION_NAME
  verbs:
  - get
  - list
  - watch
  - update
lease:
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  resourceNames:
  - LEASE_NAME
  verbs:
  - get
  - update
manage:
- name: kubeblocks
  namespaced:
  - apiGroups:
    - ""
    resources:
    - events
    verbs:
    - list
  - apiGroups:
    - apps.kubeblocks.io
    resources:
    - clusters
    verbs:
    - get
    - list
    - watch
    - patch
  - apiGroups:
    - operations.kubeblocks.io
    resources:
    - opsrequests/status
    verbs:
    - patch
  - apiGroups:
    - operations.kubeblocks.io
    resources:
    - opsrequests
    verbs:
    - get
    - list
    - watch
    - delete
  - apiGroups:
    - apps.kubeblocks.io
    resources:
    - opsrequests/status
    verbs:
    - patch
  - apiGroups:
    - apps.kubeblocks.io
    resources:
    - opsrequests
    verbs:
    - get
    - list
    - watch
    - delete
  - apiGroups:
    - apps.kubeblocks.io
    resources:
    - components
    verbs:
    - get
    - list
    - watch
  cluster:
  - apiGroups:
    - apps.kubeblocks.io
    resources:
    - componentdefinitions
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - apps.kubeblocks.io
    resources:
    - clusterdefinitions
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - apps.kubeblocks.io
    resources:
    - shardingdefinitions
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - apps.kubeblocks.io
    resources:
    - componentversions
    verbs:
    - get
    - list
    - watch
- name: kong
  namespaced:
  - apiGroups:
    - ""
    resources:
    - events
    verbs:
    - list
  - apiGroups:
    - gateway.networking.k8s.io
    resources:
    - gateways
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - gateway-operator.konghq.com
    resources:
    - dataplanes
    verbs:
    - get
    - list
    - watch
    - create
    - update
    - delete
  - apiGroups:
    - gateway-operator.konghq.com
    resources:
    - gatewayconfigurations
    verbs:
    - list
    - watch
  cluster:
  - apiGroups:
    - gateway.networking.k8s.io
    resources:
    - gatewayclasses
    verbs:
    - list
    - watch
- name: zalando
  namespaced:
  - apiGroups:
    - ""
    resources:
    - events
    verbs:
    - list
  - apiGroups:
    - acid.zalan.do
    resources:
    - postgresqls
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - acid.zalan.do
    resources:
    - operatorconfigurations
    verbs:
    - list
    - watch
  cluster: []
- name: moco
  namespaced:
  - apiGroups:
    - ""
    resources:
    - events
    verbs:
    - list
  - apiGroups:
    - moco.cybozu.com
    resources:
    - mysqlclusters
    verbs:
    - get
    - list
    - watch
  cluster: []
- name: strimzi
  namespaced:
  - apiGroups:
    - ""
    resources:
    - events
    verbs:
    - list
  - apiGroups:
    - kafka.strimzi.io
    resources:
    - kafkaconnects
    verbs:
    - get
    - list
    - watch
  cluster: []
view:
- apiGroups:
  - moorline.dev
  resources:
  - managedservices
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - moorline.dev
  resources:
  - serviceoverrides
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - moorline.dev
  resources:
  - serviceprofiles
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - moorline.dev
  resources:
  - clusterserviceoverrides
  verbs:
  - get
  - list
  - watch
edit:
- apiGroups:
  - moorline.dev
  resources:
  - managedservices
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - patch
  - delete
  - deletecollection
- apiGroups:
  - moorline.dev
  resources:
  - serviceoverrides
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - patch
  - delete
  - deletecollection
