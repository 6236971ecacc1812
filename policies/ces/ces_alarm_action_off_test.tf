variable "enabled" {}

resource "huaweicloud_ces_alarmrule" "omitted" {
  alarm_name = "cpu"
}

# expect: fail
resource "huaweicloud_ces_alarmrule" "disabled" {
  alarm_enabled = false
}

# expect: fail
resource "huaweicloud_ces_alarmrule" "silent" {
  alarm_action_enabled = false
}

# expect: unknown
resource "huaweicloud_ces_alarmrule" "undecided" {
  alarm_enabled = var.enabled
}
