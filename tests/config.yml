---
modules:
  python_requires: ">=3.10"
