# Include this file. Settings come from policy-gate.toml and from POLICY_GATE_* variables.

.policy-gate:
  stage: test
  image: python:3.12
  variables:
    POLICY_GATE_PACKAGE: git+https://gitlab.com/YOUR-ORG/policy-gate.git@main
  before_script:
    - pip install --quiet --disable-pip-version-check "$POLICY_GATE_PACKAGE"

# Checks every stack. Give the job `parallel: N` to split them.
# It has no `rules`, so that it runs in the same pipeline as the project's other jobs. In a pipeline of its own,
# either it or they could be passed over by "Pipelines must succeed".
policy-gate:
  extends: .policy-gate
  script:
    - >-
      policy-gate check --recursive --shard "${CI_NODE_INDEX:-1}/${CI_NODE_TOTAL:-1}"
      -o gitlab=policy-gate/code-quality.json -o junit=policy-gate/junit.xml -o html=policy-gate/report.html
  artifacts:
    when: always
    paths: [policy-gate/report.html]
    reports:
      codequality: policy-gate/code-quality.json
      junit: policy-gate/junit.xml

# Comments on a merge request. It needs an access token with the `api` scope: CI_JOB_TOKEN cannot comment.
# GitLab makes no pipeline for `.post` jobs alone, so this one only joins merge request pipelines that exist anyway.
policy-gate-review:
  extends: .policy-gate
  stage: .post
  needs: []
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" && $POLICY_GATE_FORGE_TOKEN
  variables:
    GIT_DEPTH: "0"
  script:
    - git fetch origin "+refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME:refs/remotes/origin/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"
    - policy-gate pr
