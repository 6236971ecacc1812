# expect: fail
resource "huaweicloud_smn_topic" "omitted" {
  name = "omitted"
}

resource "huaweicloud_smn_topic" "covered" {
  name = "covered"
}

resource "huaweicloud_smn_logtank" "covered" {
  topic_urn = huaweicloud_smn_topic.covered.topic_urn
}

resource "huaweicloud_smn_topic" "by_id" {
  name = "by-id"
}

resource "huaweicloud_smn_logtank" "by_id" {
  topic_urn = huaweicloud_smn_topic.by_id.id
}
