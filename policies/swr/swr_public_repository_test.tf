variable "enabled" {}

resource "huaweicloud_swr_repository" "omitted" {
  name = "omitted"
}

resource "huaweicloud_swr_repository" "off" {
  is_public = false
}

# expect: fail
resource "huaweicloud_swr_repository" "on" {
  is_public = true
}

# expect: unknown
resource "huaweicloud_swr_repository" "undecided" {
  is_public = var.enabled
}

# expect: fail
resource "huaweicloud_swr_enterprise_namespace" "public" {
  metadata {
    public = "true"
  }
}

# expect: fail
resource "huaweicloud_swr_enterprise_namespace" "bool" {
  metadata {
    public = true
  }
}

resource "huaweicloud_swr_enterprise_namespace" "private" {
  metadata {
    public = "false"
  }
}
