---
__report_dir: "{{ report_dir | default(__common_output_dir ~ '/reports/' ~ __common_mode) }}"
__report_clusters: "{{ report_expected_clusters | default(ansible_play_hosts_all) }}"
__report_files: >-
  {{ report_results | default([__common_output_dir] | product(__report_clusters | map('urlencode') | map('replace', '/', '%2F'),
                                                              ['baseline.' ~ __common_mode ~ '.json']) | map('path_join') | list) }}
__report_prefix: bulwark_{{ __common_mode }}_result_
__report_artifacts: "{{ query('ansible.builtin.vars', *query('ansible.builtin.varnames', '^' ~ __report_prefix)) }}"
# Artifacts are of this workflow's run whatever their id, which is that of a sliced job.
__report_run_id: "{{ bulwark_run_id | default('') if report_from_artifacts | bulwark.k8s.enabled else __common_run_id }}"
__report_passing: "{{ report_result.clusters | default([]) | selectattr('status', '==', 'passed') | map(attribute='name') | list }}"
