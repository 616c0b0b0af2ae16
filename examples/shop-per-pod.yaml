apiVersion: moorline.dev/v1alpha1
kind: ManagedService
metadata:
  name: shop-pod
spec:
  perPod:
    statefulSet: shop
  follow:
    name: shop
  template:
    spec:
      type: NodePort
