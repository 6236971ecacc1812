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

resource "huaweicloud_cce_cluster" "main" {
  name                   = "platform"
  flavor_id              = "cce.s2.small"
  vpc_id                 = huaweicloud_vpc.main.id
  subnet_id              = huaweicloud_vpc_subnet.main.id
  container_network_type = "vpc-router"
  authentication_mode    = "rbac"
  multi_az               = true
  encryption_config {
    mode       = "KMS"
    kms_key_id = huaweicloud_kms_key.main.id
  }
}

resource "huaweicloud_kms_key" "main" {
  key_alias        = "prod-data"
  rotation_enabled = true
  pending_days     = "30"
}

resource "huaweicloud_cce_node_pool" "workers" {
  cluster_id        = huaweicloud_cce_cluster.main.id
  name              = "workers"
  flavor_id         = "c7.xlarge.2"
  availability_zone = "ap-southeast-3a"
  root_volume {
    size       = 50
    volumetype = "SSD"
    kms_key_id = huaweicloud_kms_key.main.id
  }
  data_volumes {
    size       = 100
    volumetype = "SSD"
    kms_key_id = huaweicloud_kms_key.main.id
  }
  initial_node_count = 3
  password           = "K8s!Nodes4410"
}
