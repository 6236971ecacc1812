variable "public_key" {}

# expect: fail
resource "huaweicloud_kps_keypair" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_compute_keypair" "saved" {
  name     = "saved"
  key_file = "key.pem"
}

# expect: fail
resource "huaweicloud_compute_keypair_v2" "old_name" {
  name       = "old"
  public_key = ""
}

resource "huaweicloud_kps_keypair" "imported" {
  name       = "imported"
  public_key = "ssh-ed25519 AAAAexample"
}

resource "huaweicloud_kps_keypair" "given" {
  name       = "given"
  public_key = var.public_key
}
