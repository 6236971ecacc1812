# expect: fail
resource "huaweicloud_cfw_lts_log" "no_attacks" {
  lts_access_log_stream_enable = 1
  lts_attack_log_stream_enable = 0
}

resource "huaweicloud_cfw_lts_log" "both" {
  lts_access_log_stream_enable = 1
  lts_attack_log_stream_enable = 1
  lts_flow_log_stream_enable   = 0
}
