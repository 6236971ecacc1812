# METADATA
# title: What the CDN rules share
package huawei.cdn

import data.gate.tf

# HTTPS and its redirect are set on the domain, or by a certificate that is associated with it.
serves_https(domain) if domain.values.configs[0].https_settings[0].https_enabled == true

serves_https(domain) if {
	some certificate in _certificates(domain)
	certificate.values.https_switch == 1
}

forces_https(domain) if {
	some redirect in domain.values.configs[0].force_redirect
	redirect.enabled == true
	redirect.type == "https"
}

forces_https(domain) if {
	some certificate in _certificates(domain)
	certificate.values.force_redirect_https == 1
}

forces_https(domain) if {
	some certificate in _certificates(domain)
	some redirect in certificate.values.force_redirect_config
	redirect.switch == 1
	redirect.redirect_type == "https"
}

_certificates(domain) := tf.referrers(domain, "huaweicloud_cdn_certificate_associate_domains", "domain_names")
