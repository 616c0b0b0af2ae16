apiVersion: moorline.dev/v1alpha1
kind: ManagedService
metadata:
  name: shop-external
spec:
  serviceName: shop-external-2              # new
  retireAfter: 1h                           # new
  follow:
    name: shop
  template:
    spec:
      type: LoadBalancer
      loadBalancerClass: example.com/new    # new
      loadBalancerSourceRanges: [203.0.113.0/24]
