# METADATA
# title: Resources, their values and their links
# description: |
#   A path is an attribute's name, or an array of names and list indices such as
#   `["data_disks", 0, "kms_key_id"]`. Types are one type's name, or a set or array of them.
package gate.tf

# METADATA
# description: The resources of the given types, as an array.
resources(types) := [r |
	some type in _several(types)
	some r in input.resources[type]
]

# METADATA
# description: |
#   Whether there is a value at the path, other than null or an empty string or collection.
#   A value that is unknown but will be there, such as the ID of a key in the same stack, is set.
is_set(r, path) if _is_set(r, _steps(path)) # regal ignore:rule-shadows-builtin

# METADATA
# description: The value at the path, or the fallback if it is left out.
value(r, path, fallback) := object.get(r.values, _steps(path), fallback)

# METADATA
# scope: document
# description: Whether the path is set to a value written in the template, not to one given at deployment.
is_hard_coded(r, path) if {
	object.get(r.origins, _steps(path), null) == "template"
	_is_set(r, _steps(path))
}

# Only an unknown has this origin. Asking about its text leaves the rule undecided.
is_hard_coded(r, path) if {
	object.get(r.origins, _steps(path), null) == "unknown"
	regex.match(`^[^(<]+$`, object.get(r.values, _steps(path), ""))
}

# METADATA
# description: |
#   The text, for a rule to which any ID or address is as good as another, such as one that looks for wildcards
#   or secrets. What the cloud will assign within it then leaves the rule decided. It is undefined for other values.
any_id(text) := text if is_string(text)

# METADATA
# description: The resources and data sources that an attribute (dotted, without indices) refers to, as an array.
refs(r, attribute) := [input[link.section][link.type][link.address] | some link in r.refs[attribute]]

# METADATA
# description: The resources of the given types whose attribute (dotted, without indices) refers to `r`, as an array.
referrers(r, types, attribute) := [input.resources[type][link.address] |
	some type in _several(types)
	some link in r.referrers[type]
	link.attribute == attribute
]

# METADATA
# description: A parameter from the configuration, or the fallback.
parameter(name, fallback) := object.get(input.context, ["parameters", name], fallback)

# METADATA
# description: A finding on the attribute at the path, or on the whole of `r` if the path is `[]`.
finding(r, path, message) := {"resource": r.address, "path": _steps(path), "message": message}

# METADATA
# description: |
#   A finding with its extent: data that grows as the finding gets worse, such as the ports that are open.
#   A baseline or a pull request's base excuses it only while the extent lies within the earlier one.
graded(r, path, message, extent) := {"resource": r.address, "path": _steps(path), "message": message, "extent": extent}

# METADATA
# description: A finding that has no degrees. While it is there, no edit makes it worse.
ungraded(r, path, message) := graded(r, path, message, [])

# The gate's analysis of unknown values knows this function and any_id by name: change them together.
_is_set(r, steps) if not object.get(r.values, steps, null) in {null, "", [], {}}

_is_set(r, steps) if {
	some promised in r.promised
	array.slice(promised, 0, count(steps)) == steps
}

_steps(path) := [path] if is_string(path)

_steps(path) := path if is_array(path)

_several(types) := [types] if is_string(types)

_several(types) := types if not is_string(types)
