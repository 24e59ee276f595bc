---
# The machines are written in deliver.yml, since these tasks run on the controller.
