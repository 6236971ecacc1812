# METADATA
# title: Private keys are not written in the template
# description: >-
#   Everyone who can read the repository or its history can pose as the site or log in to the servers that trust
#   the key.
# custom:
#   id: hardcoded-private-key
#   severity: critical
#   fix: >-
#     Pass the key at deployment through a variable that has no default, or refer to a certificate kept in Cloud
#     Certificate Manager. Then replace the key, since it is already exposed.
package rules.hardcoded_private_key

import data.huawei.secrets

deny contains finding if some finding in secrets.hard_coded(_arguments)

_arguments := {
	"huaweicloud_apig_certificate": ["private_key"],
	"huaweicloud_cce_cluster": ["authenticating_proxy_private_key"],
	"huaweicloud_cce_node": ["private_key"],
	"huaweicloud_cdn_certificate_associate_domains": ["private_key"],
	"huaweicloud_cdn_domain": ["configs.https_settings.private_key"],
	"huaweicloud_compute_instance": ["private_key"],
	"huaweicloud_elb_certificate": ["private_key", "enc_private_key"],
	"huaweicloud_kps_keypair": ["private_key"],
	"huaweicloud_lb_certificate": ["private_key"],
	"huaweicloud_waf_certificate": ["private_key"],
}
