# METADATA
# title: The forms in which a text holds a secret
# description: Masking must know each of them, in `policy_gate/terraform/secrets/nature.py`.
package huawei.forms

# The kinds of secret in a text that `without_settings` has cleaned.
kinds(text) := [kind |
	some kind, patterns in _patterns
	regex.match(concat("", ["(?:", concat(")|(?:", patterns), ")"]), text)
]

# How a known secret may be written in a text: as it is or escaped, and then in base64, once or twice.
spellings(secret) := array.concat(plain, encoded) if {
	plain := sort(_escaped(secret))
	once := _in_base64(plain)
	encoded := array.concat(once, _in_base64(once))
}

# For JSON and YAML, also within another string; for the single quotes of YAML or a shell; and for a URL.
_escaped(secret) := {
	trim(secret, " \t\r\n"),
	_quoted(secret),
	_quoted(_quoted(secret)),
	_in_json(secret),
	_quoted(_in_json(secret)),
	replace(secret, "'", "''"),
	replace(secret, "'", `'\''`),
	urlquery.encode(secret),
	replace(urlquery.encode(secret), "+", "%20"),
}

_quoted(text) := replace(replace(replace(replace(text, `\`, `\\`), `"`, `\"`), "\n", `\n`), "\t", `\t`)

_in_json(text) := replace(replace(replace(_quoted(text), "&", `\u0026`), "<", `\u003c`), ">", `\u003e`)

# At each of the three offsets that a text can have within a longer one, without the characters that it shares.
_in_base64(texts) := [regex.replace(base64.encode(concat("", [before, text])), shared, "") |
	some text in texts
	some before, shared in {"": `.=+$`, " ": `^..|.=+$`, "  ": `^...|.=+$`}
]

# Names of a password. They are listed, since BYPASS and AUTH are none.
short_names := `pswd|(admin|db|ftp|ldap|mail|mongo|mq|pg|redis|root|smtp|sql)pass|redis[_-]?auth`

# A number or a stage may follow a secret's name.
name_suffix := `(_?\d+|_(?i:prod|production|dev|test|staging|old|new|admin|root))?`

# Up to a command's option, past any separator within quotes.
options := `([^|;&\n]|"[^"\n]*"|'[^'\n]*')*[ \t]`

# Where a secret is sure to stand, so that any literal counts.
# A value that starts with $, a bracket, a backquote or a slash is a variable, a hash, a placeholder or a path.
# Within another string, as in YAML, a quote has backslashes before it.
_patterns := {
	"a private key": [`-----BEGIN [A-Z ]*PRIVATE KEY`],
	"an access key or token": [
		concat("", [`(?i)(`, _key_names, `)`, _assigned, _token]),
		`(?i)(\b|_)(ak|sk)(\\*["'])?[ \t]*[:=][ \t]*(\\*["'])?[a-z0-9]{20,}`,
		`\b[A-Z\d]{20}:[A-Za-z\d]{40}\b`, # AK:SK, as obsfs and s3fs take them
		`\b(Bearer|Basic) [\w.+/=~-]{20,}`,
		`\bobsutil\b.*[ \t]-k=(\\*["'])?\w{16,}`,
		concat("", [`(--|\bset )[\w.-]*(token|(access|api|auth|secret)[_-]?key)[ \t]+`, _token]),
		`\b(gh[opsu]_|github_pat_|glpat-|xox[bp]-)[\w-]{20,}`,
	],
	"a password": [
		concat("", [`(?i)(passw(or)?d|passphrase|[_-](pass|pwd?|psw)|`, short_names, `)`, _assigned, _password]),
		concat("", [`(?i)\b(db)?pass=`, _password]),
		concat("", [`([a-z\d]Pwd|(admin|root|user)Pass|\b[Pp]wd|\bPWD_\w+|^[ \t-]*pass)`, _assigned, _password]),
		`[\w.-]:[^\s$<{@/][^\s@]*@tcp\(`,
		concat("", [`((--password|\b(requirepass|masterauth))[ \t]+|\bsshpass([ \t]+-v)*[ \t]+-p[ \t]*)`, argument]),
		concat("", [`\bredis-cli\b`, options, `-a[ \t]+`, argument]),
		concat("", [`\b(docker|podman|nerdctl)([ \t]+--\S+([ \t]+\S+)?)*[ \t]+login\b`, options, `-p[ \t=]*`, argument]),
		concat("", [`\b(mysql|mariadb)`, options, `(-u|--user)`, options, `-p`, argument]),
		concat("", [`\b(mysql|mariadb)`, options, `-p`, argument, `["']?`, options, `(-u([^s]|s[^e]|ser\S)|--user)`]),
		concat("", [`(\b(mysql|mariadb)`, options, `|^[ \t]+)-p`, _not_a_port]),
		concat("", [`\b(mysql|mariadb)`, options, `-p(\\*["'])?[a-z]{3,}[\d@!#]`]),
		concat("", [`(\bcurl\b`, options, `(-u|--user)|\bchpasswd\b[\w \t-]*<<<)[ \t]*(\\*["'])?[\w.@-]+:`, argument]),
		concat("", [`(?i)(\bnet user [\w.-]+|ConvertTo-SecureString)[ \t]+`, argument]),
		`\w:[^\s"'$<{\x60][^\s"']*["']?[ \t]*\|([^|;&\n]*[ \t/])?chpasswd`,
		concat("", [`echo[ \t]+(\\*["'])?[^\s"'$<{\x60\\][^\s"']*["']?[ \t]*\|[ \t]*`, _sudo, `(\S*/)?passwd`]),
		`(?i)(identified( with \w+)? by|(with|encrypted|login) password) \\*["'][^"'$<{\\]`,
		`(?i)\bset password( for \S+)? ?= ?(password\()?\\*["'][^"'$<{\\*]`,
		_in_address,
	],
}

_sudo := `(sudo([ \t]+-[\w=-]+|[ \t]+-[ug][ \t]+\w+)*[ \t]+)?`

# A user's name may be an e-mail address or a variable. Then it could be a host too, so a port must not follow.
_in_address := concat("", [
	`://([\w.%+~-]*:[^\s$<{@/][^\s@/]*`,
	`|[^\s/:"'?\[,;]+:(\d+|(\d{6}|\d*[^\s\d$<{@/,;?&"'\\]|\d+[$@])[^\s@/]*))@`,
])

_key_names := `(access|api|app|auth|encryption|master|private|secret|signing)[_-]?key(_id)?|secret|token|credentials?`

_assigned := concat("", [name_suffix, `(\\*["'])?[ \t]*[:=][ \t]*`])

# Within single quotes, a shell takes any character as it stands.
_token := `((\\*["'])?[a-z0-9+][\w+/.!@#%^*~=?-]{15,}|'[a-z0-9+][^\s'{(<]{15,}')`

_password := `(\\*["'])?([^\s"'$<{(\[\x60/%*\\]|\\[^\s"'$n\\])[^\s"']{3,}`

# Without a user's name beside it, or on a continued line, -p may also publish a port or be another option.
_not_a_port := `(\\*["'])?[a-z\d]*[A-Z][^\s"':]{5,}`

# After a command's option, a dash begins the next option.
argument := `(\\*["'])?[^\s"'$<{(\[\x60/%*\\-][^\s"']{3,}`

# Such as "lock_passwd: false", cloud-init's "root:RANDOM", or the tags of sudoers.
without_settings(script) := regex.replace(script, _settings, " ${end}${after}${path}")

switches := `true|false|yes|no|on|off|none|enabled|disabled|required|optional`

_settings := concat("|", [
	concat("", [`(?im:[:=][ \t]*(\\*["'])?(`, switches, `|null|random)(?P<end>(\\*["']){0,2}([,;}\]]*(\s|$)|\\n)))`]),
	`\bNOPASSWD[ \t]*:|[ \t,)]PASSWD[ \t]*:[ \t]*ALL(?P<after>[\s"',;\\]|$)`,
	_fetching,
	_other_meanings,
])

# Code that fetches a secret or finds its place: os.environ["X"], reply.token, Get-Secret, sed's "password=.*", ${X:?}.
_fetching := concat("|", [
	`=[ \t]*[a-z_]\w*((\.\w+)+[\[(]|[\[(]\\*["')])`,
	`(?m: = [a-z_]+(\.[a-z_]+)+[ \t\r]*$)`,
	`\$\w+ *= *[A-Z][a-z]+-[A-Z][A-Za-z]+`,
	`=\.[*+]`,
	`\$\{\w+:([?+]|-[$}])`,
])

# Prose, nsswitch.conf, a published port, a key's file, the name of a stored secret, and the ID of a key in KMS.
_other_meanings := concat("|", [
	`[A-Za-z] (?i:password|secret|token): [a-z]+[ "'.,]`,
	`\bpasswd:[ \t]+(files|compat|sss|systemd|db)\b`,
	`(?i:(csms|existing|pull|tls)[_-]?secret)`,
	` -p[\d.:]*\d:\d+`,
	`[:=][ \t]*["']?[\w./-]+\.(json|ya?ml|pem|key|conf|ini|txt)\b`,
	`(?m:[:=][ \t]*["']?(\.\.?|~)/[\w./-]+(?P<path>[\s"';,]|$))`,
	`--from-file[= ]["']?[\w.-]+=[\w./-]+`,
	`(?i:(encryption|master|signing)[_-]?key["']?[ \t]*[:=][ \t]*["']?[0-9a-f]{8}(-[0-9a-f]{4}){3}-)`,
])
