variable "clients" {}

# expect: fail
resource "huaweicloud_sfs_turbo_perm_rule" "star" {
  ip_cidr = "*"
  rw_type = "rw"
}

# expect: fail
resource "huaweicloud_sfs_turbo_perm_rule" "anywhere" {
  ip_cidr = "0.0.0.0/0"
  rw_type = "rw"
}

# expect: fail
resource "huaweicloud_sfs_turbo_perm_rule" "read_only" {
  ip_cidr = "*"
  rw_type = "ro"
}

resource "huaweicloud_sfs_turbo_perm_rule" "subnet" {
  ip_cidr = "10.0.1.0/24"
  rw_type = "rw"
}

# expect: unknown
resource "huaweicloud_sfs_turbo_perm_rule" "undecided" {
  ip_cidr = var.clients
  rw_type = "rw"
}

# expect: fail
resource "huaweicloud_sfs_access_rule" "everyone" {
  access_to = "0157b53f#0.0.0.0/0#100#no_all_squash,no_root_squash"
}

resource "huaweicloud_sfs_access_rule" "subnet" {
  access_to = "0157b53f#10.0.1.0/24#100#all_squash,root_squash"
}

resource "huaweicloud_sfs_access_rule" "vpc" {
  access_to = "0157b53f"
}
