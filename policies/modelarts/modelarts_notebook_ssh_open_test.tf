# expect: fail
resource "huaweicloud_modelarts_notebook" "no_list" {
  key_pair = "ml"
}

# expect: fail
resource "huaweicloud_modelarts_notebook" "everyone" {
  key_pair           = "ml"
  allowed_access_ips = ["0.0.0.0/0"]
}

resource "huaweicloud_modelarts_notebook" "office" {
  key_pair           = "ml"
  allowed_access_ips = ["203.0.113.7"]
}

resource "huaweicloud_modelarts_notebook" "no_ssh" {}
