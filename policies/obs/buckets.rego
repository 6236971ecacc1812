# METADATA
# title: What the OBS rules share
package huawei.buckets

import data.gate.statements
import data.gate.tf

policy_holders := {"huaweicloud_obs_bucket", "huaweicloud_obs_bucket_policy"}

read_actions := {"GetObject", "GetObjectVersion", "ListBucket", "ListBucketVersions"}

write_actions := {
	"DeleteBucket", "DeleteBucketPolicy", "DeleteObject", "DeleteObjectVersion",
	"PutBucketAcl", "PutBucketPolicy", "PutLifecycleConfiguration", "PutObject", "PutObjectAcl",
}

# What a bucket's or a bucket policy's document gives to everyone, sorted: those of the actions that it covers,
# and any other that it names and that starts with one of the verbs.
public_actions(holder, actions, verbs) := sort({action |
	some statement in statements.allowing(tf.any_id(tf.value(holder, "policy", "")))
	statements.is_public(statement)
	some action in _granted(statement, actions, verbs)
})

_granted(statement, actions, verbs) := covered if {
	covered := [action | some action in actions; statements.covers(statement, action)]
	covered != []
} else := named if {
	named := [action |
		some action in statements.values(statement, "Action")
		is_string(action)
		strings.any_prefix_match(_bare(action), verbs)
	]
	named != []
} else := [action |
	plain := {
		"Action": [_bare(name) | some name in statements.actions(statement)],
		"NotAction": statements.values(statement, "NotAction"),
	}
	some action in (actions | _rarer_actions)
	strings.any_prefix_match(lower(action), verbs)
	statements.covers(plain, action)
]

# An action in lower case, less the prefix that it has in the S3 dialect or in IAM.
_bare(action) := regex.replace(lower(action), `^(s3:|(obs|\*):([a-z*]*:)?)`, "")

# What a wildcard such as `*Tagging` can reach without any of the usual actions.
_rarer_actions := {
	"AbortMultipartUpload", "GetBucketAcl", "GetBucketCORS", "GetBucketLogging", "GetBucketPolicy",
	"GetBucketTagging", "GetBucketVersioning", "GetBucketWebsite", "GetObjectAcl", "GetObjectVersionAcl",
	"ListBucketMultipartUploads", "ListMultipartUploadParts", "ModifyObjectMetaData", "PutBucketCORS",
	"PutBucketLogging", "PutBucketTagging", "PutBucketVersioning", "PutBucketWebsite", "PutObjectVersionAcl",
	"PutReplicationConfiguration", "RestoreObject",
}

# The canned ACLs that let everyone in, by how far they go. A delivered one reaches the objects too.
public_acls := {
	"authenticated-read": 0.5, # anyone can open an account
	"public-read": 1,
	"public-read-delivered": 1.5,
	"public-read-write": 2,
	"public-read-write-delivered": 2.5,
}
