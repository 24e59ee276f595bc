---
# Nothing follows the gate: admission takes up the new policies by itself.
