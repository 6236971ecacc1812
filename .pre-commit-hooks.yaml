# A template can read any file, so the hook runs on every commit, and is given no file names.
- id: policy-gate
  name: policy-gate
  description: Check every Terraform root module against the policies.
  language: python
  entry: policy-gate check --recursive
  pass_filenames: false
  always_run: true
