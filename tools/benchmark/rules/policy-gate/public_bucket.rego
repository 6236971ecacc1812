package rules.public_bucket

deny contains {"resource": r.address, "path": ["acl"], "message": "The bucket is public"} if {
	some r in input.resources.huaweicloud_obs_bucket
	r.values.acl == "public-read"
}
