# METADATA
# title: VPN clients do not log in with a password alone
# description: A guessed or phished password is then enough to join the private network.
# custom:
#   id: vpn-server-password-auth
#   severity: low
#   fix: >-
#     Set `client_auth_type = "CERT"` and add `client_ca_certificates`. The type needs a provider newer than
#     1.72.1.
package rules.vpn_server_password_auth

import data.gate.tf

deny contains tf.finding(server, "client_auth_type", `client_auth_type is "LOCAL_PASSWORD" or not set`) if {
	some server in input.resources.huaweicloud_vpn_server
	tf.value(server, "client_auth_type", "") in {"", "LOCAL_PASSWORD"}
}
