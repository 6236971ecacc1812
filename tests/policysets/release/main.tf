resource "huaweicloud_obs_bucket" "untagged" {}

resource "huaweicloud_obs_bucket" "waived_in_the_config" {}

# policy-gate:waive bucket-owner until=2999-12-31 It is shared by every team
resource "huaweicloud_obs_bucket" "waived_inline" {}

resource "huaweicloud_obs_bucket" "owned" {
  tags = { owner = "payments" }
}
