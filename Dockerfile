ARG PYTHON_IMAGE=python:3.12-slim

FROM ${PYTHON_IMAGE} AS build
ARG EXTRAS=[rfs,server]
WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY tools/ tools/
COPY policies/ policies/
COPY policy_gate/ policy_gate/
RUN python -m venv --without-pip /opt/policy-gate
RUN python -m pip --python /opt/policy-gate/bin/python install --no-cache-dir --disable-pip-version-check ".${EXTRAS}"
# Fixed paths for the sidecar in compose.yaml. An image that got no opa fails to build here.
RUN ln -s /opt/policy-gate/lib/python*/site-packages/policy_gate/_generated/opa /opt/policy-gate/bin/opa \
    && ln -s /opt/policy-gate/lib/python*/site-packages/policy_gate/rego/opa/authz.rego /opt/policy-gate/authz.rego \
    && test -x /opt/policy-gate/bin/opa

FROM ${PYTHON_IMAGE}
# For `pr`. A mounted clone belongs to another user, and git would refuse to read it.
RUN apt-get update && apt-get install --yes --no-install-recommends git && rm -rf /var/lib/apt/lists/* \
    && git config --system --add safe.directory '*'
COPY --from=build /opt/policy-gate /opt/policy-gate
ENV PATH=/opt/policy-gate/bin:$PATH XDG_CACHE_HOME=/tmp/cache
USER 65532:65532
WORKDIR /work
ENTRYPOINT ["policy-gate"]
CMD ["check"]
