# A changed module or variable file can affect any stack, so the hook is given no file names.
- id: policy-gate
  name: policy-gate
  description: Check every Terraform root module against the policies.
  language: python
  entry: policy-gate check --recursive
  pass_filenames: false
  files: '\.(tf|tofu|tfvars)(\.json)?$|\.(hcl|hcl\.json|tftpl|tpl|rego)$|(^|/)policy-gate[^/]*\.(toml|json|lock)$'
