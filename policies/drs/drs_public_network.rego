# METADATA
# title: DRS jobs stay off the internet
# description: The whole database is copied over the internet, and must be opened to it for the job to connect.
# custom:
#   id: drs-public-network
#   severity: medium
#   fix: Set `net_type` to `"vpc"` or `"vpn"`. Changing it replaces an existing job.
#   references:
#     - Huawei Config policy drs-migration-job-not-public
#     - Huawei Config policy drs-synchronization-job-not-public
#     - Huawei Config policy drs-data-guard-job-not-public
package rules.drs_public_network

import data.gate.tf

deny contains tf.finding(job, "net_type", `net_type is "eip", which is the default`) if {
	some job in input.resources.huaweicloud_drs_job
	job.values.net_type == "eip"
}

deny contains tf.finding(job, ["base_info", 0, "net_type"], `net_type is "eip"`) if {
	some job in input.resources.huaweicloud_drs_job_v5
	job.values.base_info[0].net_type == "eip"
}
