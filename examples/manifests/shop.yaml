---
apiVersion: v1
kind: Namespace
metadata:
  name: shop
  labels:
    example.com/owner: storefront
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
spec:
  replicas: 2
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      securityContext:
        runAsNonRoot: true
      containers:
        - name: web
          image: registry.example.com/shop/web:1.4.2
          resources:
            limits: {cpu: "0.5", memory: 256Mi}
