---
# The gate refuses this: it joins the host's network, and runs as root.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: sniffer
  namespace: shop
spec:
  selector:
    matchLabels: {app: sniffer}
  template:
    metadata:
      labels: {app: sniffer}
    spec:
      hostNetwork: true
      containers:
        - name: sniffer
          image: registry.example.com/tools/sniffer:0.9.0
