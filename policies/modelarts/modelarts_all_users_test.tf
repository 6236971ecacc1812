# expect: fail
resource "huaweicloud_modelarts_authorization" "everyone" {
  user_id = "all-users"
}

resource "huaweicloud_modelarts_authorization" "one" {
  user_id = "0a1b"
}

# expect: fail
resource "huaweicloud_modelarts_workspace" "omitted" {}

# expect: fail
resource "huaweicloud_modelarts_workspace" "public" {
  auth_type = "PUBLIC"
}

resource "huaweicloud_modelarts_workspace" "private" {
  auth_type = "private"
}

# expect: fail
resource "huaweicloud_modelarts_workspace" "empty" {
  auth_type = ""
}
