# METADATA
# title: SMN topics log their deliveries
# description: Without delivery logs, an alert that never arrived leaves no sign.
# custom:
#   id: smn-topic-logs
#   severity: low
#   fix: Add a `huaweicloud_smn_logtank` for the topic.
package rules.smn_topic_logs

import data.gate.tf

deny contains tf.finding(topic, [], "No huaweicloud_smn_logtank refers to the topic") if {
	some topic in input.resources.huaweicloud_smn_topic
	tf.referrers(topic, "huaweicloud_smn_logtank", "topic_urn") == []
}
