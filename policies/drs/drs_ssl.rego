# METADATA
# title: DRS jobs connect with SSL
# description: >-
#   Every row that is copied crosses the network in clear. Kafka ends are not judged, since they have their own
#   security settings.
# custom:
#   id: drs-ssl
#   severity: medium
#   fix: >-
#     Set `ssl_enabled = true` in `source_db` and `destination_db`, with the `ssl_cert_` arguments. Changing it
#     replaces an existing job. On `huaweicloud_drs_job_v5`, set `ssl_link = true` in the `ssl` block of each
#     endpoint.
package rules.drs_ssl

import data.gate.tf

deny contains tf.ungraded(job, [side, i, "ssl_enabled"], sprintf("ssl_enabled of %s is false or not set", [side])) if {
	some job in input.resources.huaweicloud_drs_job
	some side in ["source_db", "destination_db"]
	some i, database in job.values[side]
	database.engine_type != "kafka"
	not database.ssl_enabled
}

deny contains tf.ungraded(job, [side, i, "ssl"], sprintf("ssl_link of %s is false or not set", [side])) if {
	some job in input.resources.huaweicloud_drs_job_v5
	some side in ["source_endpoint", "target_endpoint"]
	some i, endpoint in job.values[side]
	not endpoint.ssl[0].ssl_link
}
