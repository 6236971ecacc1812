# Only the gate that started this OPA knows the token. OPA itself is given no more than its hash.
package system.authz

default allow := false

allow if crypto.sha256(input.identity) == opa.runtime().env.TOKEN_SHA256

allow if input.path == ["health"]
