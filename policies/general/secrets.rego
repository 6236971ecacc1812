# METADATA
# title: What the rules on hard-coded secrets share
package huawei.secrets

import data.gate.tf
import data.huawei.forms

# Findings on the arguments, given by type, whose value is written in the template. No message holds the value.
hard_coded(arguments) := {tf.ungraded(resource, path, sprintf("%s is written in the template", [argument])) |
	some type, names in arguments
	some resource in input.resources[type]
	some argument in names
	some path in _paths(resource, split(argument, "."))
	tf.is_hard_coded(resource, path)
}

hard_coded_in_lookups(arguments) := {tf.ungraded(source, path, sprintf("%s is written in the template", [name])) |
	some type, names in arguments
	some source in input.data_sources[type]
	some name in names
	some path in _paths(source, split(name, "."))
	tf.is_hard_coded(source, path)
}

# The paths that names such as ["db", "password"] lead to, through each block on the way.
_paths(_, [name]) := [[name]]

_paths(resource, [block, name]) := [[block, i, name] | some i, _ in resource.values[block]]

_paths(resource, [outer, inner, name]) := [[outer, i, inner, j, name] |
	some i, block in resource.values[outer]
	some j, _ in block[inner]
]

# Each block that the names lead to, as its path and its arguments.
blocks(resource, [a]) := [[[a, i], block] | some i, block in resource.values[a]]

blocks(resource, [a, b]) := [[[a, i, b, j], block] | some i, j; block := resource.values[a][i][b][j]]

blocks(resource, [a, b, c]) := [[[a, i, b, j, c, k], block] |
	some i, j, k
	block := resource.values[a][i][b][j][c][k]
]

blocks(resource, [a, b, c, d]) := [[[a, i, b, j, c, k, d, l], block] |
	some i, j, k, l
	block := resource.values[a][i][b][j][c][k][d][l]
]

# Each argument that the names lead to, as its path and its value.
attributes(resource, [a]) := [[[a], value] | value := resource.values[a]]

attributes(resource, [a, b]) := [[[a, i, b], value] | some i; value := resource.values[a][i][b]]

attributes(resource, [a, b, c]) := [[[a, i, b, j, c], value] | some i, j; value := resource.values[a][i][b][j][c]]

# Whether a variable holds a secret, by its name or by the form of its text.
is_secret(name, value) if {
	is_secret_name(name)
	_may_be_secret(value)
	not _is_amount(name, value)
}

# In capitals, this is the shell's working folder.
is_secret("pwd", value) if _may_be_secret(value)

is_secret(_, value) if {
	is_string(value)
	regex.match(_password_field, forms.without_settings(value))
}

is_secret(_, value) if {
	is_string(value)
	count(forms.kinds(forms.without_settings(value))) > 0
}

# A document has names of its own. One such as "secret" may also hold the name of one.
is_secret(_, value) if {
	is_string(value)
	some [_, name, text] in regex.find_all_string_submatch_n(`"([\w.-]+)\\*"\s*:\s*\\*"([^"\\]+)`, value, -1)
	is_secret_name(name)
	_looks_secret(text)
	not regex.match(_path_or_id, text)
}

# Where other words follow the secret one, as in DB_PASSWORD_RO, the value has to look like a secret too.
is_secret(name, value) if {
	regex.match(_secret_words, _snake_case(name))
	not regex.match(_telling_about, _snake_case(name))
	is_string(value)
	_looks_secret(value)
}

_telling_about := concat("", [`tokeniz|_(curve|derivation|mode|spec|table|usage|`, about_a_secret, `)s?(_|$)`])

_looks_secret(value) if {
	regex.match(`^[^\s/$<{][^\s]{7,}$`, value)
	regex.match(`^[\da-f]{32,}$|[a-z].*[A-Z]|[A-Z].*[a-z]`, value)
	regex.match(`\d`, value)
	not contains(value, "://")
}

# After a secret word, these make a name say something about a secret.
about_a_secret := concat("", [
	`alg|algo|algorithm|alias|arn|audience|class|dir|field|file|format|hasher|header|host|id|issuer|method|`,
	`name|namespace|path|pattern|policy|prefix|provider|ref|regex|region|scope|type|uri|url|urn|version`,
])

# Each secret that a variable holds: the variable's name, what a message calls it, and its text.
variables contains secret if some secret in _in_root

# A module's own variables are not in the input, but what its call gives them is.
variables contains [name, concat("", ["the module argument ", name]), text] if {
	some module in input.modules
	some name, text in module.arguments
	is_secret_name(name)
	not ["arguments", name] in module.unknown
	_can_be_sought(text)
	not text in _root_secrets
}

_in_root contains [name, concat("", ["var.", name]), variable.value] if {
	some name, variable in input.variables
	count(variable.unknown) == 0
	_can_be_sought(variable.value)
	_is_secret_variable(name, variable)
}

# A key within a secret may be one too, so none is named.
_in_root contains [name, concat("", ["a secret from var.", name]), text] if {
	some name, variable in input.variables
	count(variable.unknown) == 0
	type_name(variable.value) in {"array", "object"}
	walk(variable.value, [path, text])
	_can_be_sought(text)
	_is_secret_member([_snake_case(step) | some step in array.concat([name], path); is_string(step)], text, variable)
}

_root_secrets contains text if some [_, _, text] in _in_root

_can_be_sought(text) if {
	is_string(text)
	count(trim(text, " \t\r\n")) >= 8
	not regex.match(_path_or_id, text)
}

_is_secret_variable(name, _) if is_secret_name(name)

_is_secret_variable(name, variable) if {
	variable.sensitive
	_is_more_than_private(name, variable.value)
}

_is_secret_member(names, _, _) if is_secret_name(names[count(names) - 1])

_is_secret_member(names, _, _) if {
	not _names_other_thing(names[count(names) - 1])
	some name in array.slice(names, count(names) - 2, count(names))
	regex.match(`(passw(or)?d|passphrase|token|api_?key)s$`, name)
}

# One secret makes a whole object sensitive, so more is asked of a member than of a variable.
_is_secret_member(names, text, variable) if {
	true in array.concat([variable.sensitive], [is_secret_name(trim_suffix(name, "s")) | some name in names])
	name := names[count(names) - 1]
	_is_more_than_private(name, text)
	not regex.match(`(^|_)((account|address|bucket|database|dbname|endpoint|hostname|schema|server)s?|login)$`, name)
	regex.match(`[a-z].*[A-Z]|[A-Z].*[a-z]|[^\w.:/-]|^\w{16}`, text)
}

# Hosts, users and IDs are marked sensitive too, only to keep them out of logs.
_is_more_than_private(name, text) if {
	not _names_other_thing(name)
	regex.match(`(?i)[a-z].*\d|\d.*[a-z]`, text)
	not regex.match(`\s|\.[a-z]{2}|^[a-z\d]+([_-][a-z\d]+)+$`, text)
}

_names_other_thing(name) if {
	regex.match(concat("", [`(^|_)(`, about_a_secret, `|ak|user|username)s?$`]), _snake_case(name))
}

_path_or_id := `^[~.]*/|^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`

_password_field := concat("|", [
	`(?i:[?&; ](password|pwd))=[^\s&;$<{]`,
	`(?i:password)["']?[ \t]*[:=][ \t]*["']?[^\s"'&;$<{(\[\x60/%*][^\s"']{5,}`,
])

# A name must end in the secret word: TOKEN_URL and PASSWORD_MIN_LENGTH are ordinary settings.
is_secret_name(name) if regex.match(_secret_endings, _snake_case(name))

_secret_endings := concat("|", [
	concat("", [`(passw(or)?d|passphrase|secret|token|credentials?)`, forms.name_suffix, `_?$`]),
	concat("", [`((^|_)ps?w|`, forms.short_names, `)`, forms.name_suffix, `$`]),
	concat("", [_keys, `$`]),
	`(^|_)(sk|aksk|pass)$|_pwd$`,
])

_keys := `(access|api|app|auth|encryption|master|private|secret|signing)_?key`

_secret_words := concat("", [
	`passw(or)?d|passphrase|secret|token|pwd|private_?key|`,
	`((^|_)(ps?w|psk|sk|aksk)|_pass|`, _keys, `|`, forms.short_names, `)(\d|_|$)`,
])

_snake_case(name) := lower(regex.replace(regex.replace(name, `([a-z0-9])([A-Z])`, "${1}_${2}"), `[.-]`, "_"))

# As in MAX_TOKEN. A password may be a number, so the name has to say that it counts something.
_is_amount(name, value) if {
	regex.match(
		`(^|_)(max(imum)?|min(imum)?|num|total|limit|count|per|ttl|timeout|(in|out)put)_(\w+_)?tokens?$|^(max|min)_`,
		_snake_case(name),
	)
	regex.match(`^\d{1,7}(\.\d+)?[kKsmhd]?$`, sprintf("%v", [value]))
}

# An empty value, or a switch, is no secret.
_may_be_secret(value) if {
	is_string(value)
	not regex.match(concat("", [`(?i)^(|0|1|`, forms.switches, `)$`]), value)
}

_may_be_secret(value) if {
	is_number(value)
	value > 1
}
