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
import data.huawei.provider_lists
import data.huawei.secrets

deny contains tf.graded(holder, path, sprintf("%s holds %s", [_name(path), kind]), kind) if {
	some [holder, path, text] in _user_data
	some line in split(_decoded(text), "\n")
	some text_within in _with_decoded_parts(line)
	bare := _without_settings(text_within)
	some kind, patterns in _patterns
	regex.match(concat("", ["(?:", concat(")|(?:", patterns), ")"]), bare)
}

deny contains tf.graded(holder, path, sprintf("%s holds a password", [_name(path)]), "a password") if {
	some [holder, path, text] in _user_data
	regex.match(concat("|", [_password_list, _on_next_line, _in_long_command]), _without_settings(_decoded(text)))
}

deny contains tf.graded(holder, path, sprintf("%s holds %s", [_name(path), kind]), kind) if {
	some [holder, path, text] in _user_data
	regex.match(`\bobsutil\b(.*\\\r?\n)+.*-k=(\\*["'])?\w{16,}`, _decoded(text))
	kind := "an access key or token"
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
deny contains tf.graded(holder, path, sprintf("%s holds var.%s", [_name(path), name]), name) if {
	some [name, secret] in secrets.variables
	some [holder, path, text] in _user_data
	some line in split(_decoded(text), "\n")
	contains(line, secret)
}

deny contains object.union(finding, {"severity": "low"}) if {
	some [holder, path, text] in _user_data
	startswith(text, "H4sI") # gzip's first bytes, in base64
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

# A value that starts with $, a bracket, a backquote or a slash is a variable, a hash, a placeholder or a path.
# Within another string, as in YAML, a quote has backslashes before it.
_patterns := {
	"a private key": [`-----BEGIN [A-Z ]*PRIVATE KEY`],
	"an access key or token": [
		concat("", [`(?i)(`, _key_names, `)`, _assigned, _token]),
		`(?i)(\b|_)(ak|sk)(\\*["'])?[ \t]*[:=][ \t]*(\\*["'])?[a-z0-9]{20,}`,
		`\b(Bearer|Basic) [\w.+/=~-]{20,}`,
		`\bobsutil\b.* -k=(\\*["'])?\w{16,}`,
	],
	"a password": [
		concat("", [`(?i)(passw(or)?d|passphrase|[_-]pass|[_-]pwd)`, _assigned, _password]),
		concat("", [`(?i)\b(db)?pass=`, _password]),
		concat("", [`([a-z\d]Pwd|(admin|root|user)Pass|\b[Pp]wd|\bPWD_\w+|^[ \t-]*pass)`, _assigned, _password]),
		`[\w.-]:[^\s$<{@/][^\s@]*@tcp\(`,
		concat("", [`(--password|\bsshpass -p|\bredis-cli\b[^|;&]* -a)[ \t]+`, _argument]),
		concat("", [`(\b(docker|podman|nerdctl) login\b[^|;&]* -p|\b(requirepass|masterauth))[ \t]+`, _argument]),
		concat("", [`\b(mysql|mariadb)\w*[^|;&]* (-u|--user)[^|;&]* -p`, _argument]),
		concat("", [`((^|[;&|"'(-]|sudo) *(mysql|mariadb)\w*[^|;&]* |^[ \t]+)-p`, _not_a_port]),
		concat("", [`(\bcurl\b[^|;&]* (-u|--user)|\bchpasswd <<<)[ \t]*(\\*["'])?[\w.@-]+:`, _argument]),
		concat("", [`(?i)(\bnet user [\w.-]+|ConvertTo-SecureString)[ \t]+`, _argument]),
		`\w:[^\s"'$<{\x60][^\s"']*["']?[ \t]*\|[ \t]*(sudo )?(\S*/)?chpasswd`,
		`echo[ \t]+(\\*["'])?[^\s"'$<{\x60\\][^\s"']*["']?[ \t]*\|[ \t]*(sudo )?(\S*/)?passwd`,
		`(?i)(identified( with \w+)? by|(with|encrypted|login) password) \\*["'][^"'$<{\\]`,
		`://[\w.%+~-]*:[^\s$<{@/][^\s@/]*@`,
	],
}

_key_names := `(access|api|app|auth|encryption|master|private|secret|signing)[_-]?key(_id)?|secret|token|credentials?`

_assigned := concat("", [secrets.name_suffix, `(\\*["'])?[ \t]*[:=][ \t]*`])

# Within single quotes, a shell takes any character as it stands.
_token := `((\\*["'])?[a-z0-9+][\w+/.!@#%^*~=?-]{15,}|'[a-z0-9+][^\s'{(<]{15,}')`

_password := `(\\*["'])?([^\s"'$<{(\[\x60/%*\\]|\\[^\s"'$n\\])[^\s"']{3,}`

# Without a user's name before it, or on a continued line, -p may also publish a port or be another option.
_not_a_port := `(\\*["'])?[a-z\d]*[A-Z][^\s"':]{5,}`

# After a command's option, a dash begins the next option.
_argument := `(\\*["'])?[^\s"'$<{(\[\x60/%*\\-][^\s"']{3,}`

_id_as_secret := `(?i)(passw(or)?d|[_-](pass|pwd)|secret|token|api[_-]?key)["']?[ \t]*[:=][ \t]*["']?<id>`

# YAML's block scalars, and a here-document for chpasswd.
_on_next_line := concat("", [
	`((?i:passw(or)?d):[ \t]*[|>][+-]?\s*\n[ \t]+|\bchpasswd[ \t]+<<-?[ \t]*["']?\w+["']?\s*\n[ \t]*[\w.-]+:)`,
	_argument,
])

# A command goes on after a backslash, and past a separator within quotes.
_in_long_command := replace(
	concat("", [
		`(\b(docker|podman|nerdctl) login\b… -p[ \t=]*|\bredis-cli\b… -a[ \t]+`,
		`|\b(mysql|mariadb)… (-u|--user)… -p|\bcurl\b… (-u|--user)[ \t]*(\\*["'])?[\w.@-]+:)`,
		_argument,
	]),
	"… ",
	`([^|;&\n]|\\\r?\n|"[^"\n]*"|'[^'\n]*')*\s`,
)

# This and the last two patterns span lines. The others go by line, so that a secret beside an unknown is still certain.
# It passes over the block's other keys and its comments, and over the entries that hold no password.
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

# Such as "lock_passwd: false", cloud-init's "root:RANDOM", or the tags of sudoers.
_without_settings(script) := regex.replace(script, _settings, " ${end}${after}")

_settings := concat("|", [
	`(?im:[:=][ \t]*(\\*["'])?(true|false|yes|no|none|null|random)(?P<end>(\\*["']){0,2}([,;}\]]*(\s|$)|\\n)))`,
	`\bNOPASSWD[ \t]*:|[ \t,)]PASSWD[ \t]*:[ \t]*ALL(?P<after>[\s"',;\\]|$)`,
	_fetching,
	_other_meanings,
])

# Code that fetches a secret or finds its place: os.environ["X"], reply.token, Get-Secret, or sed's "password=.*".
_fetching := concat("|", [
	`=[ \t]*[a-z_]\w*((\.\w+)+[\[(]|[\[(]\\*["')])`,
	`(?m: = [a-z_]+(\.[a-z_]+)+[ \t\r]*$)`,
	`\$\w+ *= *[A-Z][a-z]+-[A-Z][A-Za-z]+`,
	`=\.[*+]`,
])

# Prose, nsswitch.conf, a published port, the name of a key's file, and the ID of a key in KMS.
_other_meanings := concat("|", [
	`[A-Za-z] (?i:password|secret|token): [a-z]+[ "'.,]`,
	`\bpasswd:[ \t]+(files|compat|sss|systemd|db)\b`,
	` -p[\d.:]*\d:\d+`,
	`[:=][ \t]*["']?[\w./-]+\.(json|ya?ml|pem|key|conf|ini|txt)\b`,
	`(?i:(encryption|master|signing)[_-]?key["']?[ \t]*[:=][ \t]*["']?[0-9a-f]{8}(-[0-9a-f]{4}){3}-)`,
])
