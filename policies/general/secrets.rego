# METADATA
# title: What the rules on hard-coded secrets share
package huawei.secrets

import data.gate.tf

# Findings on the arguments, given by type, whose value is written in the template. No message holds the value.
hard_coded(arguments) := {tf.ungraded(resource, path, sprintf("%s is written in the template", [argument])) |
	some type, names in arguments
	some resource in input.resources[type]
	some argument in names
	some path in _paths(resource, split(argument, "."))
	tf.is_hard_coded(resource, path)
}

_paths(_, [name]) := [[name]]

_paths(resource, [block, name]) := [[block, i, name] | some i, _ in resource.values[block]]

_paths(resource, [outer, inner, name]) := [[outer, i, inner, j, name] |
	some i, block in resource.values[outer]
	some j, _ in block[inner]
]
