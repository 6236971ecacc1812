variable "key_id" {}

variable "cluster_version" {}

resource "huaweicloud_kms_key" "main" {
  key_alias = "main"
}

# expect: fail
resource "huaweicloud_dws_cluster" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_dws_cluster" "empty" {
  kms_key_id = ""
}

resource "huaweicloud_dws_cluster" "own_key" {
  kms_key_id = huaweicloud_kms_key.main.id
  version    = "8.2.1"
}

resource "huaweicloud_dws_cluster" "given_key" {
  kms_key_id = var.key_id
  version    = var.cluster_version
}

# expect: fail
resource "huaweicloud_dws_cluster" "no_version" {
  kms_key_id = huaweicloud_kms_key.main.id
}
