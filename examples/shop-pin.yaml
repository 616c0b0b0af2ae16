apiVersion: moorline.dev/v1alpha1
kind: ServiceOverride
metadata:
  name: shop-node-port
spec:
  target:
    name: shop
  template:
    spec:
      type: NodePort
      ports:
      - {name: http, nodePort: 30010}
