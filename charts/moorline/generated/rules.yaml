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
