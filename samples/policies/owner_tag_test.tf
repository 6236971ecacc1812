resource "huaweicloud_obs_bucket" "owned" {
  bucket = "owned"
  tags   = { owner = "storefront" }
}

# expect: fail
resource "huaweicloud_compute_instance" "unowned" {
  name = "unowned"
}
