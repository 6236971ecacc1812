# METADATA
# title: Policy documents
# description: |
#   The statements of IAM, trust, topic and bucket policies, in both the OBS and the S3 dialect.
#   A string stands for a list of one everywhere, and actions are compared without regard to case.
package gate.statements

import data.gate.cidr

# METADATA
# description: The statements of a document given as JSON text, as an array. It is empty if the text is not JSON.
all_of(text) := [statement |
	json.is_valid(text)
	document := json.unmarshal(text)
	some statement in _listed(document.Statement)
]

# METADATA
# description: The Allow statements of a document given as JSON text, as an array.
allowing(text) := _with_effect(text, "allow")

# METADATA
# description: The Deny statements of a document given as JSON text, as an array.
denying(text) := _with_effect(text, "deny")

# METADATA
# description: A statement's field, such as `Resource`, as an array. It is empty if the field is absent, null or empty.
values(statement, field) := [value | some value in _listed(statement[field]); not _is_blank(value)]

# METADATA
# description: A statement's actions in lower case, less the prefix `s3:`, as a set.
actions(statement) := _actions(statement, "Action")

# METADATA
# description: Whether a statement applies to an action, by name, by wildcard or through NotAction.
# scope: document
covers(statement, action) if _matches(actions(statement), action)

covers(statement, action) if {
	excepted := _actions(statement, "NotAction")
	count(excepted) > 0
	not _matches(excepted, action)
}

# METADATA
# description: Whether a statement applies to everyone. `domain/ID:user/*` is one account, not everyone.
# scope: document
names_everyone(statement) if {
	walk(statement.Principal, [_, principal])
	is_string(principal)
	regex.match(`^(\*+|(domain/|((arn:aws|urn:csp):)?iam::)\*+(:.*)?)$`, principal)
}

names_everyone(statement) if values(statement, "NotPrincipal") != []

# METADATA
# description: |
#   Whether a statement applies to everyone, with no condition on who is asking or from where.
#   A condition on TLS, the time, the Referer or the User-Agent keeps nobody out.
is_public(statement) if {
	names_everyone(statement)
	count([1 | some condition in conditions(statement); _limits_callers(condition)]) == 0
}

# METADATA
# description: |
#   A statement's conditions, as an array of `operator`, `key` and `values`, in lower case, and the values as `written`.
#   One that has no value is left out.
conditions(statement) := [condition |
	some operator, tests in object.get(statement, "Condition", {})
	is_object(tests)
	some key, given in tests
	not given in {null, "", [], [null], [""]}
	condition := {
		"operator": lower(sprintf("%v", [operator])),
		"key": regex.replace(lower(key), `^(g|aws|s3|obs):`, ""),
		"values": [lower(sprintf("%v", [value])) | some value in _listed(given)],
		"written": [sprintf("%v", [value]) | some value in _listed(given)],
	}
]

# METADATA
# description: How far a statement reaches, as a finding's extent, if it is these of its actions that count.
extent(statement, granted) := [reach |
	# Each condition takes callers away, and the more so the fewer it admits.
	limits := {{_name(limit): {"except": _admitted(limit)}} | some limit in conditions(statement)}
	excepted := {concat(" ", [field, text]) |
		some field in ["NotAction", "NotPrincipal", "NotResource"]
		some text in _texts(statement, field)
	}
	reach := {
		"actions": granted,
		"principals": _principals(statement) | _all_if(statement, "NotPrincipal"),
		"resources": _or_any(_texts(statement, "Resource")),
		"except": excepted | limits,
	}
]

# METADATA
# description: How far the statements of a document reach that allow anyone anything, as a finding's extent.
public_extent(text) := [extent_in(text, statement, _or_any(actions(statement))) |
	some statement in allowing(text)
	is_public(statement)
]

# METADATA
# description: As `extent`, for a statement of this document. It goes further once a Deny is removed or narrowed.
extent_in(text, statement, granted) := {
	"allows": extent(statement, granted),
	"except": [extent(denial, actions(denial) | _all_if(denial, "NotAction")) |
		some denial in denying(text)
		object.get(denial, "Resource", null) != [] # it may then deny nothing
	],
}

_texts(statement, field) := {text |
	walk(statement[field], [_, text])
	is_string(text)
}

# A negated key stands for everything, and its items are among the exceptions.
_all_if(statement, field) := {"*" | some _ in _texts(statement, field)}

# Every service is not everyone, so that wildcard keeps its key.
_principals(statement) := {regex.replace(sprintf("%v %s", [array.slice(path, 0, 1), text]), _keyed, "$1$2") |
	walk(statement.Principal, [path, text])
	is_string(text)
}

_keyed := `(?i)^\["(service|federated)"\] (\*)$|^\[[^\]]*\] `

_or_any(collection) := collection if {
	count(collection) > 0
} else := "*"

_name(condition) := concat(" ", [condition.operator, condition.key])

# Some values serve as shared secrets. Under a negated operator, more values admit fewer callers.
_admitted(condition) := {"except": _values(condition)} if {
	regex.match(`not|^strn`, condition.operator)
} else := _values(condition)

# Of a secret, only how open its wildcard is may be stored: anywhere, before any path, or with nothing beside it.
_values(condition) := {"secret": condition.written, "wildcards": wildcards} if {
	regex.match(`referer|useragent|externalid`, condition.key)
	wildcards := [kind |
		some kind, pattern in {"some": `[*?]`, "host": `^([a-z*]+://)?[^/]*\*`, "all": `^([a-z*]+:/*)?[*./]*\*$`}
		some value in condition.values
		regex.match(pattern, value)
	]
} else := [replace(value, "*", _star[regex.match(`equals|^strn?eq`, condition.operator)]) |
	some value in condition.written
]

# To an operator of equality, it is no wildcard.
_star := {true: "(star)", false: "*"}

_limits_callers(condition) if {
	# OBS abbreviates StringNotEquals and StringNotLike to strneq and strnl.
	not regex.match(`not|^strn|ifexists|null|forallvalues`, condition.operator)
	regex.match(_caller_keys, _bare(condition.key))

	# Any account can have a caller of that kind or tag, or a user of any name. ServiceName need not name the caller.
	not regex.match(`^(principal(is|type|tag)|servicename)`, _bare(condition.key))
	every value in condition.values {
		not regex.match(_any_caller, value)
		not cidr.is_open(value)
	}
}

_any_caller := concat("|", [
	`^[*?.:/-]*[*?][*?.:/-]*$`, # nothing but wildcards and separators
	`/0$`,
	`^(\d|1[1-9]|[2-9]\d|1[013-9]\d|12[0-689]|2\d\d)(\.\*)+$`, # a public /8
	`^((arn:aws:|urn:csp:)?(iam|sts):\*?:|domain/)\*`, # any account
	`^(iam:|sts:|o-|vpce?-)\*(/(r-|ou-)?\*)*$`, # the prefix that all have
	`^\*[*:]*(user|agency|root|assumed)|^\*:\*?:\*:`, # a kind of caller, in any account
])

_caller_keys := `^(source|principal|domain|userid|org|vpc|service|account|calledvia|csp|externalid)`

_bare(key) := regex.replace(key, `^\w+:`, "")

_with_effect(text, effect) := [statement |
	some statement in all_of(text)
	lower(sprintf("%v", [statement.Effect])) == effect
]

_actions(statement, field) := {trim_prefix(lower(action), "s3:") |
	some action in _listed(statement[field])
	is_string(action)
}

_matches(patterns, action) if {
	some pattern in patterns
	glob.match(regex.replace(pattern, `[^a-z0-9:*]`, "?"), null, lower(action))
}

_is_blank(value) if value in {null, ""}

_is_blank(value) if {
	is_object(value)
	count(value) == 0
}

_listed(value) := value if is_array(value)

_listed(value) := [value] if not is_array(value)
