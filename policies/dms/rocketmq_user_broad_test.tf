# expect: fail
resource "huaweicloud_dms_rocketmq_user" "admin" {
  admin = true
}

# expect: fail
resource "huaweicloud_dms_rocketmq_user" "publishes" {
  default_topic_perm = "PUB|SUB"
}

resource "huaweicloud_dms_rocketmq_user" "limited" {
  admin              = false
  default_topic_perm = "DENY"
}
