# The gate with OPA as a sidecar. Both run from one image, so their versions always agree.
#
#   export POLICY_GATE_OPA_TOKEN=$(openssl rand -hex 32)
#   docker compose run --rm gate check samples/web-compliant
#
# TEMPLATES names the folder that the gate sees as /work. The default is this one.
name: policy-gate

x-confined: &confined
  build: .
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  gate:
    <<: *confined
    init: true
    environment:
      POLICY_GATE_OPA_URL: http://opa:8181
      POLICY_GATE_OPA_TOKEN: &token ${POLICY_GATE_OPA_TOKEN:?set it to a long random string}
      # For policies and templates in OBS. Each is passed on only if it is set.
      HW_REGION_NAME:
      HW_ACCESS_KEY:
      HW_SECRET_KEY:
      HW_SECURITY_TOKEN:
    volumes: ["${TEMPLATES:-.}:/work:ro"]
    tmpfs: [/tmp]
    networks: [default, sidecar]
    depends_on:
      opa: {condition: service_healthy}

  opa:
    <<: *confined
    environment:
      TOKEN: *token
    # Rego can read OPA's environment, so that holds the token's hash and nothing else.
    entrypoint:
      - sh
      - -c
      - >-
        exec env -i TOKEN_SHA256="$$(printf %s "$$TOKEN" | sha256sum | cut -c 1-64)"
        /opt/policy-gate/bin/opa run --server --addr=0.0.0.0:8181 --skip-version-check
        --authentication=token --authorization=basic --skip-known-schema-check --log-level=error
        /opt/policy-gate/authz.rego
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8181/health')"]
      interval: 2s
      retries: 15
    mem_limit: 2g
    networks: [sidecar]
    restart: unless-stopped

networks:
  sidecar:
    internal: true # OPA can reach nothing but the gate
