---
collections:
  # Your mirror of the collection.
  - name: https://git.example.com/platform/bulwark.k8s.git
    type: git
    version: main
