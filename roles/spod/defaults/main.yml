---
spod_profiles: []
spod_profile_paths: []
spod_keep_operator_tolerations: true
spod_accept_profile_loss: false
spod_wait: false
spod_wait_timeout: 300
spod_restore: false
