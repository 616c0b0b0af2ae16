# A Service as MOCO writes it, to try an override on.
apiVersion: v1
kind: Service
metadata:
  name: moco-shop-primary
  labels: {app.kubernetes.io/created-by: moco, app.kubernetes.io/instance: shop}
spec:
  type: ClusterIP
  selector: {app.kubernetes.io/instance: shop, moco.cybozu.com/role: primary}
  ports:
  - {name: mysql, port: 3306, targetPort: mysql}
  - {name: mysqlx, port: 33060, targetPort: mysqlx}
