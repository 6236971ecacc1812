apiVersion: v1
kind: Service
metadata:
  name: policy-gate
  labels: {app.kubernetes.io/name: policy-gate}
spec:
  selector: {app.kubernetes.io/name: policy-gate}
  ports:
    - {name: http, port: 80, targetPort: http}
