---
# A list of names has no folder: its inventory_dir is the text "None".
__common_root: "{{ bulwark_root | default(inventory_dir if (inventory_dir | default('') | string) is abs else '.') | expanduser | realpath }}"
__common_mode: "{{ __bulwark_fixed_mode | default(bulwark_mode | default('apply')) }}"
# Never the current context by default: every host would reach the same cluster.
__common_context: "{{ inventory_hostname if bulwark_context | default(none) is none else bulwark_context }}"
__common_connection: >-
  {{ {'kubeconfig': bulwark_kubeconfig | default(none), 'context': __common_context, 'cluster_uid': bulwark_cluster_uid | default(none)}
     | dict2items | rejectattr('value', 'none') | items2dict | combine(bulwark_connection | default({}), {'root': __common_root}) }}
__common_scratch: "{{ lookup('bulwark.k8s.scratch_folder') }}"
__common_run_id: "{{ bulwark_run_id | default(awx_workflow_job_id | default(awx_job_id | default((__common_scratch | hash)[:12])), true) }}"
__common_output_dir: "{{ [__common_root, bulwark_output_dir | default('output') | expanduser] | path_join }}"
# A context's name may hold slashes, as an EKS cluster's does.
__common_folder_name: "{{ inventory_hostname | urlencode | replace('/', '%2F') }}"
__common_output: "{{ __common_output_dir }}/{{ __common_folder_name }}"
# Each step of a run leaves its result here, in a file named after the step.
__common_steps: "{{ __common_scratch }}/bulwark-steps/{{ __common_folder_name }}"
