apiVersion: apps/v1
kind: Deployment
metadata:
  name: policy-gate
  labels: {app.kubernetes.io/name: policy-gate}
spec: # the autoscaler sets the replicas
  selector:
    matchLabels: {app.kubernetes.io/name: policy-gate}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app.kubernetes.io/name: policy-gate}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 100 # preStop, and three times timeout_seconds
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: policy-gate}
      initContainers:
        # As a sidecar, OPA starts before the gate and stops only once the gate has drained.
        - name: opa
          image: policy-gate
          restartPolicy: Always
          # Rego can read OPA's environment, so that holds the token's hash and no other secret.
          command:
            - sh
            - -c
            - >-
              exec env -i TOKEN_SHA256="$$(printf %s $$TOKEN | sha256sum | cut -c 1-64)"
              /opt/policy-gate/bin/opa run --server --addr=127.0.0.1:8181 --diagnostic-addr=0.0.0.0:8282
              --skip-version-check --authentication=token --authorization=basic --skip-known-schema-check
              --log-level=error /opt/policy-gate/authz.rego
          env:
            - name: TOKEN
              valueFrom:
                secretKeyRef: {name: policy-gate, key: opa-token}
          ports:
            - {name: opa-health, containerPort: 8282}
          startupProbe:
            httpGet: {path: /health, port: opa-health}
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /health, port: opa-health}
            timeoutSeconds: 10
            failureThreshold: 6
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {cpu: "2", memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      containers:
        - name: gate
          image: policy-gate
          args:
            - serve
            - --host=0.0.0.0
            - --port=8080
            - --config=/etc/policy-gate/policy-gate.toml
            - --opa-url=http://127.0.0.1:8181
          env:
            - name: POLICY_GATE_API_TOKEN
              valueFrom:
                secretKeyRef: {name: policy-gate, key: api-token}
            - name: POLICY_GATE_OPA_TOKEN
              valueFrom:
                secretKeyRef: {name: policy-gate, key: opa-token}
            - name: HW_ACCESS_KEY
              valueFrom:
                secretKeyRef: {name: policy-gate, key: access-key, optional: true}
            - name: HW_SECRET_KEY
              valueFrom:
                secretKeyRef: {name: policy-gate, key: secret-key, optional: true}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 3
            timeoutSeconds: 3
            failureThreshold: 2
          lifecycle:
            preStop: # requests still arrive until every node has dropped this pod
              exec:
                command: [sleep, "5"]
          resources:
            requests: {cpu: "1", memory: 512Mi}
            limits: {cpu: "2", memory: 2Gi} # above workers * worker_bytes + queue * body_bytes
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/policy-gate, readOnly: true}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - name: config
          configMap: {name: policy-gate}
        - name: scratch # for compiling policies, and their cache
          emptyDir: {sizeLimit: 1Gi}
