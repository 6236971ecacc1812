# expect: fail
resource "huaweicloud_identitycenter_permission_set" "hours" {
  session_duration = "PT12H"
}

# expect: fail
resource "huaweicloud_identitycenter_permission_set" "minutes" {
  session_duration = "PT8H30M"
}

resource "huaweicloud_identitycenter_permission_set" "working_day" {
  session_duration = "PT8H"
}
