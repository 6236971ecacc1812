# expect: fail
resource "huaweicloud_er_instance" "accepts" {
  auto_accept_shared_attachments = true
}

resource "huaweicloud_er_instance" "omitted" {}
