# expect: fail
resource "huaweicloud_ges_graph" "plain" {
  enable_https = false
}

resource "huaweicloud_ges_graph" "secure" {
  enable_https = true
}
