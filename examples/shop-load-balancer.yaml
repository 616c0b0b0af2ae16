apiVersion: moorline.dev/v1alpha1
kind: ManagedService
metadata:
  name: shop-external
spec:
  follow:
    name: shop
  template:
    spec:
      type: LoadBalancer
      loadBalancerSourceRanges: [203.0.113.0/24]
