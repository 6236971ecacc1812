apiVersion: v1
kind: Namespace
metadata:
  name: policy-gate
  labels:
    pod-security.kubernetes.io/enforce: restricted
