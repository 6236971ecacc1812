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
}

# In capitals, this is the shell's working folder.
is_secret("pwd", value) if _may_be_secret(value)

is_secret(_, value) if {
	is_string(value)
	regex.match(_password_field, value)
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
	regex.match(`passw(or)?d|passphrase|secret|token|pwd|(^|_)pw(_|$)|private_?key`, _snake_case(name))
	not regex.match(concat("", [`tokeniz|_(`, about_a_secret, `)s?(_|$)`]), _snake_case(name))
	is_string(value)
	_looks_secret(value)
}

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

# The name and the text of each root variable that is a secret, and is long enough to be looked for.
variables contains [name, variable.value] if {
	some name, variable in input.variables
	_is_secret_variable(name, variable)
	count(variable.unknown) == 0
	is_string(variable.value)
	count(variable.value) >= 8
	not regex.match(_path_or_id, variable.value)
}

_is_secret_variable(name, _) if is_secret_name(name)

# Hosts, users and IDs are marked sensitive too, only to keep them out of logs.
_is_secret_variable(name, variable) if {
	variable.sensitive
	not regex.match(concat("", [`(^|_)(`, about_a_secret, `|ak|user|username)s?$`]), _snake_case(name))
	count(variable.unknown) == 0
	is_string(variable.value)
	regex.match(`(?i)[a-z].*\d|\d.*[a-z]`, variable.value)
	not regex.match(`\s|\.[a-z]{2}|^[a-z\d]+([_-][a-z\d]+)+$`, variable.value)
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
	`(access|api|app|auth|encryption|master|private|secret|signing)_?key$`,
	`(^|_)(sk|aksk|pass)$|_pwd$`,
])

_snake_case(name) := lower(regex.replace(regex.replace(name, `([a-z0-9])([A-Z])`, "${1}_${2}"), `[.-]`, "_"))

# An empty value, or a switch, is no secret.
_may_be_secret(value) if {
	is_string(value)
	not lower(value) in {"", "0", "1", "true", "false", "yes", "no", "on", "off", "enabled", "disabled", "none"}
}

_may_be_secret(value) if {
	is_number(value)
	value > 1
}
