package main

deny contains sprintf("The bucket %s is public", [name]) if {
	some name, bodies in input.resource.huaweicloud_obs_bucket
	some body in bodies
	body.acl == "public-read"
}
