apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: policy-gate
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: policy-gate}
  policyTypes: [Ingress, Egress]
  ingress:
    - from: # label the namespaces of CI runners, the ingress controller and Prometheus
        - namespaceSelector:
            matchLabels: {policy-gate/client: "true"}
      ports:
        - {protocol: TCP, port: 8080}
  egress:
    - to: # DNS; some clusters' CoreDNS pods listen on 5353
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: kube-system}
      ports:
        - {protocol: UDP, port: 53}
        - {protocol: TCP, port: 53}
        - {protocol: UDP, port: 5353}
        - {protocol: TCP, port: 5353}
    - to: # OBS: not the private ranges, and not the metadata service. Narrow it to your region's addresses.
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16, 169.254.0.0/16]
      ports:
        - {protocol: TCP, port: 443}
