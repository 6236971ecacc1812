apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: policy-gate
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: policy-gate}
