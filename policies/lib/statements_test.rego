package gate.statements_test

import data.gate.statements

test_one_statement_stands_for_a_list if {
	document := `{"Statement": {"Effect": "allow", "Action": "s3:GetObject"}}`
	[statement] := statements.allowing(document)
	statements.actions(statement) == {"getobject"}
	statements.denying(document) == []
}

test_what_is_not_a_policy_has_no_statements if {
	every text in ["", "{", "[]", `"text"`, `{"Statements": [{}]}`] {
		statements.all_of(text) == []
	}
}

test_wildcards_and_not_action_cover_an_action if {
	statements.covers({"Action": ["Get*"]}, "GetObject")
	statements.covers({"Action": "kms:*:decrypt*"}, "kms:cmk:decryptData")
	statements.covers({"NotAction": "Put*"}, "GetObject")
	not statements.covers({"NotAction": "Get*"}, "GetObject")
	not statements.covers({"Action": "GetObjectAcl"}, "GetObject")
}

test_both_dialects_name_everyone if {
	not statements.is_public({"Principal": {"ID": "domain/0123:user/*"}})
	every principal in ["*", {"AWS": "*"}, {"ID": ["domain/a", "*"]}, {"CSP": "urn:csp:iam::*:root"}] {
		statements.is_public({"Principal": principal})
	}
}

test_only_a_condition_on_the_caller_limits if {
	not statements.is_public({"Principal": "*", "Condition": {"IpAddress": {"SourceIp": "10.0.0.0/8"}}})
	every condition in [
		{"IpAddress": {"aws:SourceIp": ["0.0.0.0/0"]}},
		{"NotIpAddress": {"SourceIp": "10.0.0.0/8"}},
		{"strneq": {"SourceVpc": "untrusted"}},
		{"Bool": {"g:SecureTransport": true}},
		{"StringLike": {"UserAgent": "curl*"}},
		{"StringEquals": {"g:ServiceName": "OBS"}},
	] {
		statements.is_public({"Principal": "*", "Condition": condition})
	}
}

test_a_null_or_empty_key_counts_as_absent if {
	every blank in [null, "", [], [null], [""]] {
		statements.values({"Resource": blank}, "Resource") == []
		not statements.names_everyone({"Principal": {"ID": "domain/a"}, "NotPrincipal": blank})
		statements.is_public({"Principal": "*", "Condition": {"IpAddress": {"SourceIp": blank}}})
	}
}

test_a_wildcard_for_every_caller_limits_nobody if {
	every value in [
		"*.*.*.*", "*:*", "8.*", "203.*.*.*", "iam:*", "iam:*:*:user:*", "o-*", "*/*",
		"o-*/*", "*user*", "*:*:*:agency:*",
	] {
		statements.is_public({"Principal": "*", "Condition": {"StringLike": {"g:SourceIp": value}}})
	}
	every value in ["10.*", "127.*.*.*", "203.0.113.*", "iam:*:0123:user:*", "o-a1b2/*"] {
		not statements.is_public({"Principal": "*", "Condition": {"StringLike": {"g:SourceIp": value}}})
	}
}
