# METADATA
# title: User data holds no secrets
# description: >-
#   Any process on the server can read its user data from the metadata service, and so can anyone who may view the
#   server. The installation scripts of cluster nodes count too. Compressed user data cannot be searched, and is
#   reported as low.
# custom:
#   id: ecs-user-data-secret
#   severity: high
#   fix: Give the server an agency, and have the script fetch the secret from CSMS. Then replace the secret.
package rules.ecs_user_data_secret

import data.gate.tf
import data.huawei.forms
import data.huawei.provider_lists
import data.huawei.secrets

deny contains tf.graded(holder, path, sprintf("%s holds %s", [_name(path), kind]), kind) if {
	some [holder, path, text] in _user_data
	some line in split(_decoded(text), "\n")
	some part in _with_decoded_parts(line)
	some kind in _kinds(forms.without_settings(part))
}

# What spans lines is sought apart, so that a secret on a line beside an unknown is still certain.
deny contains tf.graded(holder, path, sprintf("%s holds %s", [_name(path), kind]), kind) if {
	some [holder, path, text] in _user_data
	some command in regex.find_n(`(.*\\\r?\n)+.*`, _decoded(text), -1)
	some kind in _kinds(forms.without_settings(regex.replace(command, `\\\r?\n`, " ")))
}

deny contains tf.graded(holder, path, sprintf("%s holds a password", [_name(path)]), "a password") if {
	some [holder, path, text] in _user_data
	regex.match(concat("|", [_password_list, _on_next_line]), forms.without_settings(_decoded(text)))
}

# An ID that the cloud assigns is no secret. One that is drawn at random is, where a password or a token belongs.
deny contains tf.graded(holder, path, sprintf("%s holds a password", [_name(path)]), "a password") if {
	some type, arguments in provider_lists.scripts
	some holder in input.resources[type]
	some argument in arguments
	some link in holder.refs[argument]
	startswith(link.type, "random_")
	some [path, text] in secrets.attributes(holder, split(argument, "."))
	regex.match(_id_as_secret, _decoded(tf.any_id(text)))
}

deny contains tf.graded(holder, path, sprintf("%s holds a password", [_name(path)]), "a password") if {
	some [holder, path, text] in _extended_scripts
	some link in holder.refs[concat(".", path)]
	startswith(link.type, "random_")
	regex.match(_id_as_secret, _decoded(text))
}

# A secret variable's text is a secret in any form of command. One that is unknown leaves the script so.
deny contains tf.graded(holder, path, sprintf("%s holds %s", [_name(path), source]), name) if {
	some [name, source, spellings] in _sought
	some [holder, path, text] in _user_data
	some line in split(_decoded(text), "\n")
	some spelling in spellings
	contains(line, spelling)
}

deny contains object.union(finding, {"severity": "low"}) if {
	some [holder, path, text] in _user_data
	some form in [text, _decoded(text)]
	regex.match(`(^|[\s"'])H4sI`, form) # gzip's first bytes, in base64
	message := sprintf("%s is compressed, so it was not searched for secrets", [_name(path)])
	finding := tf.graded(holder, path, message, "unread")
}

_user_data contains [holder, path, tf.any_id(text)] if {
	some type, arguments in provider_lists.scripts
	some holder in input.resources[type]
	some argument in arguments
	some [path, text] in secrets.attributes(holder, split(argument, "."))
}

_user_data contains script if some script in _extended_scripts

# The provider hands this map to CCE as it stands.
_extended_scripts contains [node, ["extend_param", key], tf.any_id(text)] if {
	some type in ["huaweicloud_cce_node", "huaweicloud_cce_node_pool"]
	some node in input.resources[type]
	some key in ["alpha.cce/preInstall", "alpha.cce/postInstall"]
	text := node.values.extend_param[key]
}

_name(path) := path[count(path) - 1]

_kinds(line) := kinds if {
	kinds := forms.kinds(line)
	count(kinds) > 0
} else := ["a password" | some word in _candidates(line); _looks_like_password(word)]

_candidates(line) := [regex.replace(found, place, "${word}") |
	some place in _likely_places
	some found in regex.find_n(place, regex.replace(line, _names_of_things, " "), -1)
]

_looks_like_password(word) if {
	count(word) >= 8
	regex.match(`[a-z].*[A-Z]|[A-Z].*[a-z]`, word)
	regex.match(`\d`, word)
	not regex.match(`\.[a-z]{2}|SHA\d|PBKDF|Base64`, word) # a file, a host or an algorithm
}

# Where a password may stand, whatever the program or the language. Here a word counts only if it looks like one.
_likely_places := [
	# After a secret's name, and whatever joins a name to its value.
	concat("", [
		`(?i:passw(or)?d|passphrase|pwd|(\b|_)(pass|pw|token)|api[_-]?key|(api|app|client|jwt|session)[_-]?secret)`,
		`([_.-]\w+)*([\\"'\]]*[ \t]*(=>|:=|[:=>])|\\*["'](,| value=))[ \t]*`, _word, _end,
	]),
	concat("", [`(?i:password|passphrase|(root|bind)pw|(store|key|auth_|-)pass)([ \t]+|\()`, _word, _end]),
	# After a short option, in a command that logs in.
	concat("", [`(\s(-[uUD]|--user(name)?)|\blogin\b)`, forms.options, `-[pPwW][ \t]*`, _word, _end]),
	# Given to a command that takes a password.
	concat("", [`\b(echo( -\w+)?|printf)[ \t]+`, _word, `([\\"'][^|;&]*|[ \t]*)\|[^|;&]*(\bpasswd|passw\w*-stdin)`]),
	concat("", [_password_last, forms.options, _word, `[\\"']*[ \t\r]*($|[;&|)\]\x60]|\\n)`]),
	concat("", [_password_last, `(?U:`, forms.options, `)`, _word, `[\\"']*([<>]|[ \t]+(#|\d?[<>]))`]),
	# Anywhere, with a symbol that names do not have. Prose has ! and # too, so a space will not do before those.
	concat("", [`(^|[\s"'=:])(?P<word>[A-Za-z]\w*@(\d|ss)[\w!@#%^*]*)`, _end]),
	concat("", [`(["'=:]|\bs/[^/]+/)(?P<word>[A-Za-z\d][\w@-]*[!#^][\w!@#%^*-]*)($|[\s"'/\\])`]),
]

_word := `[\\"']*(?P<word>([A-Za-z][\w!@#%^*+~?.-]*)?\d[\w!@#%^*+~?.-]*)`

_end := `($|[\s"'<;,)\\|&])`

_password_last := `\b(htpasswd|add_user|change_password)\b`

# What is said about a secret, what fetches one, and the user that sudo runs a command as.
_names_of_things := concat("|", [
	concat("", [`(?i:(pass|pw|secret|token|key)[\w.-]*[_.-](`, secrets.about_a_secret, `|user|username)s?\b)`]),
	`(?i:\b(get|fetch|read)[_-]?([a-z]+[_-])?pass[a-z]*\b)`,
	`\bsudo -u`,
])

_id_as_secret := `(?i)(passw(or)?d|[_-](pass|pwd)|secret|token|api[_-]?key)["']?[ \t]*[:=][ \t]*["']?<id>`

# YAML's block scalars, and a here-document for chpasswd.
_on_next_line := concat("", [
	`((?i:passw(or)?d):[ \t]*[|>][+-]?\s*\n[ \t]+|\bchpasswd\b[\w \t-]*<<-?[ \t]*["']?\w+["']?\s*\n[ \t]*[\w.-]+:)`,
	forms.argument,
])

# cloud-init's list. It passes over the block's other keys and its comments, and over the entries that hold no password.
_password_list := concat("", [
	`chpasswd["']?[ \t]*:(.*\n[ \t\r\n])*?.*?\blist["']?[ \t]*:`,
	`(((.*\n[ \t\r\n])*?.*?(\s|["'\[,]|\\n))??`,
	_entry_within_line,
	`|(.*\n[ \t\r\n])+?[ \t]*(- +)?[\w.-]+:([^\s<$/]|/[^\s/])\S{3,})`,
])

# On a line of its own, any character belongs to the password. Here a closing quote or an escaped line break ends it.
_entry_within_line := concat("", [
	`[\w.-]+:([^\s<$"'/\\]|/[^\s/]|\\[^\sn]|["'][^\s,\]}])`,
	`([^\s"'\\]|\\[^\sn]|["'][^\s,\]}]){3,}`,
])

# cloud-init and shell scripts carry files in base64.
_with_decoded_parts(line) := array.concat([line], [base64.decode(part) |
	some part in regex.find_n(`[A-Za-z0-9+/]{20,}={0,2}`, line, -1)
	base64.is_valid(part)
])

_decoded(text) := base64.decode(text) if base64.is_valid(text)

_decoded(text) := text if not base64.is_valid(text)

# The gate follows every way into a set each time that the set is used, but not past a sort.
_sought := sort([[name, source, forms.spellings(secret)] | some [name, source, secret] in secrets.variables])
