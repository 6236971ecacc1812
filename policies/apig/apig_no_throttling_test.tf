# expect: fail
resource "huaweicloud_apig_api_publishment" "omitted" {
  api_id = "orders"
}

resource "huaweicloud_apig_api_publishment" "throttled" {
  api_id = "orders"
}

resource "huaweicloud_apig_throttling_policy_associate" "throttled" {
  publish_ids = [huaweicloud_apig_api_publishment.throttled.publish_id]
}

resource "huaweicloud_apig_api" "limited" {
  name = "limited"
}

resource "huaweicloud_apig_api_publishment" "limited" {
  api_id = huaweicloud_apig_api.limited.id
}

resource "huaweicloud_apig_plugin" "limited" {
  type = "rate_limit"
}

resource "huaweicloud_apig_plugin_associate" "limited" {
  plugin_id = huaweicloud_apig_plugin.limited.id
  api_ids   = [huaweicloud_apig_api.limited.id]
}

resource "huaweicloud_apig_api" "other_plugin" {
  name = "other-plugin"
}

# expect: fail
resource "huaweicloud_apig_api_publishment" "other_plugin" {
  api_id = huaweicloud_apig_api.other_plugin.id
}

resource "huaweicloud_apig_plugin" "other_plugin" {
  type = "cors"
}

resource "huaweicloud_apig_plugin_associate" "other_plugin" {
  plugin_id = huaweicloud_apig_plugin.other_plugin.id
  api_ids   = [huaweicloud_apig_api.other_plugin.id]
}
