#!/bin/sh
# The shell step of a CodeArts Build task that comments on a merge request. docs/ci.md lists its parameters.
# Paste it into the task: a copy in the repository could be edited by the change that it checks.
set -eu

gate=$(mktemp -d)
python3 -I -m venv "$gate"
"$gate/bin/pip" install --quiet "policy-gate[rfs] @ git+https://YOUR-HOST/YOUR-ORG/policy-gate.git@main"

if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
  git fetch --quiet --unshallow origin
fi
git fetch --quiet origin "+refs/heads/$MR_TARGET:refs/remotes/origin/$MR_TARGET"

"$gate/bin/policy-gate" pr --forge codearts --api-url "$REPO_API" --repo "$REPO_ID" \
  --number "$MR_NUMBER" --base "origin/$MR_TARGET" -o html=policy-gate.html
