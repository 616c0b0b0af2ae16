apiVersion: moorline.dev/v1alpha1
kind: ServiceOverride
metadata: {name: shop-node-port}
spec:
  target: {name: moco-shop-primary}
  template:
    spec:
      type: NodePort
      ports:
      - {name: mysql, nodePort: 31500}
