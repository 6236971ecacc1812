# The service on CCE, or any Kubernetes from 1.29 on. docs/service.md says what to set first.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: policy-gate
resources:
  - namespace.yaml
  - deployment.yaml
  - service.yaml
  - autoscaler.yaml
  - disruption-budget.yaml
  - network-policy.yaml
configMapGenerator: # its name carries a hash, so a changed config rolls the pods
  - name: policy-gate
    files: [policy-gate.toml]
images: # built from the Dockerfile, and pushed to your own SWR organisation
  - name: policy-gate
    newName: swr.cn-north-4.myhuaweicloud.com/acme/policy-gate
    newTag: 0.2.0
