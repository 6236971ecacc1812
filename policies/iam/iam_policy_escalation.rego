# METADATA
# title: Policies do not let their holders raise their own permissions
# description: >-
#   Whoever can grant roles, edit policies, join groups, or set another user's credentials can make themselves an
#   administrator. So can whoever may assume or pass any agency.
# custom:
#   id: iam-policy-escalation
#   severity: high
#   fix: >-
#     Remove these actions, or limit `Resource` to the users, groups or agencies that the holder manages. Waive the
#     rule for the policy of those who administer IAM.
package rules.iam_policy_escalation

import data.gate.statements
import data.gate.tf
import data.huawei.iam

deny contains tf.graded(policy, argument, sprintf("The policy allows %s", [concat(", ", granted)]), extent) if {
	some type, argument in iam.documents
	some policy in input.resources[type]
	some statement in statements.allowing(tf.any_id(policy.values[argument]))
	_has_every_identity(statement)
	granted := sort({action | some action in statements.actions(statement); _escalates(action)})
	granted != []
	extent := statements.extent_in(tf.any_id(policy.values[argument]), statement, granted)
}

# Other rules report a wildcard for a whole service.
_escalates(action) if {
	regex.match(`^(iam|sts):.*[^a-z0-9:]|^[^:]*[^a-z0-9:]`, action)
	not regex.match(`^[^:]*(:\**){0,2}$`, action)
	some known in _escalating
	some ending in _endings[contains(known, ":grantRole")]
	statements.covers({"Action": action}, concat("", [known, ending]))
}

# The endings vary with the scope and with the version of IAM.
_escalates(action) if strings.any_prefix_match(action, {lower(known) | some known in _escalating})

_endings := {true: ["", "OnDomain", "OnEnterpriseProject", "OnProject"], false: ["", "V5"]}

_escalating := {
	"iam:agencies:assume",
	"iam:agencies:attachPolicy",
	"iam:agencies:grantRole",
	"iam:agencies:pass",
	"iam:agencies:updateAgency",
	"iam:agencies:updateTrustPolicy",
	"iam:credentials:createCredential",
	"iam:groups:attachPolicy",
	"iam:groups:grantRole",
	"iam:permissions:addUserToGroup",
	"iam:permissions:grantRole",
	"iam:permissions:grantRoleToAgency",
	"iam:permissions:grantRoleToGroup",
	"iam:permissions:grantRoleToUser",
	"iam:policies:createVersion",
	"iam:policies:setDefaultVersion",
	"iam:roles:updateRole",
	"iam:tokens:assume",
	"iam:users:attachPolicy",
	"iam:users:createLoginProfile",
	"iam:users:updateLoginProfile",
	"iam:users:updateUser",
	"sts:agencies:assume",
}

_has_every_identity(statement) if statements.values(statement, "Resource") == []

_has_every_identity(statement) if {
	walk(statement.Resource, [_, resource])
	is_string(resource)
	regex.match(`(^|[:/])[*?]*\*[*?]*$|^iam\*$`, resource)
}
