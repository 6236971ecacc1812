# METADATA
# title: What the WAF rules share
package huawei.waf

domain_types := {"huaweicloud_waf_dedicated_domain", "huaweicloud_waf_domain"}

accepts_https(domain) if {
	some server in domain.values.server
	server.client_protocol == "HTTPS"
}
