# A layer: it adds to the port of the same name, and repeats nothing.
spec:
  type: NodePort
  ports:
  - {name: http, nodePort: 30080}
