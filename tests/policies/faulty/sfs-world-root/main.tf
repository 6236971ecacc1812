terraform {
  required_providers {
    huaweicloud = {
      source = "huaweicloud/huaweicloud"
    }
  }
}

provider "huaweicloud" {
  region = "ap-southeast-3"
}

resource "huaweicloud_kms_key" "main" {
  key_alias        = "prod-data"
  rotation_enabled = true
  pending_days     = "30"
}

resource "huaweicloud_networking_secgroup" "main" {
  name                 = "workload"
  description          = "Production workload"
  delete_default_rules = true
}

resource "huaweicloud_vpc_subnet" "main" {
  name       = "prod-a"
  vpc_id     = huaweicloud_vpc.main.id
  cidr       = "10.20.1.0/24"
  gateway_ip = "10.20.1.1"
}

resource "huaweicloud_vpc" "main" {
  name = "prod"
  cidr = "10.20.0.0/16"
}

resource "huaweicloud_sfs_turbo" "shared" {
  name              = "shared"
  size              = 500
  share_proto       = "NFS"
  availability_zone = "ap-southeast-3a"
  vpc_id            = huaweicloud_vpc.main.id
  subnet_id         = huaweicloud_vpc_subnet.main.id
  security_group_id = huaweicloud_networking_secgroup.main.id
  crypt_key_id      = huaweicloud_kms_key.main.id
}

resource "huaweicloud_sfs_turbo_perm_rule" "all" {
  share_id  = huaweicloud_sfs_turbo.shared.id
  ip_cidr   = "0.0.0.0/0"
  rw_type   = "rw"
  user_type = "no_root_squash"
}
