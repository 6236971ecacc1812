# METADATA
# title: Desktops on the internet ask for a second factor
# description: >-
#   With internet access and no one-time password, a guessed or stolen password gives a desktop inside your VPC.
# custom:
#   id: workspace-mfa
#   severity: high
#   fix: >-
#     Add an `otp_config_info` block with `enable = true` and `receive_mode = "VMFA"`, or set `access_mode =
#     "DEDICATED"`.
#   remedy:
#     - at: [otp_config_info.enable]
#       set: {otp_config_info.enable: true}
#       risk: Users need a second factor to log in.
#     - at: [otp_config_info.enable]
#       add:
#         otp_config_info: {enable: true, receive_mode: VMFA}
#       risk: Users need a second factor to log in.
package rules.workspace_mfa

import data.gate.tf

deny contains tf.ungraded(service, ["otp_config_info", 0, "enable"], message) if {
	some service in input.resources.huaweicloud_workspace_service
	service.values.access_mode in {"BOTH", "INTERNET"}
	not service.values.otp_config_info[0].enable
	message := "Desktops are reached from the internet, and otp_config_info is not enabled"
}

deny contains tf.ungraded(service, ["otp_config_info", 0, "rule"], message) if {
	some service in input.resources.huaweicloud_workspace_service
	service.values.access_mode in {"BOTH", "INTERNET"}
	service.values.otp_config_info[0].rule == "PRIVATE"
	message := `rule is "PRIVATE", not "INTERNET", so only the dedicated line asks for a second factor`
}
