variable "net_type" {}

# expect: fail
resource "huaweicloud_drs_job" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_drs_job" "eip" {
  net_type = "eip"
}

resource "huaweicloud_drs_job" "vpc" {
  net_type = "vpc"
}

resource "huaweicloud_drs_job" "vpn" {
  net_type = "vpn"
}

# expect: unknown
resource "huaweicloud_drs_job" "undecided" {
  net_type = var.net_type
}

# expect: fail
resource "huaweicloud_drs_job_v5" "public" {
  base_info {
    net_type = "eip"
  }
}

resource "huaweicloud_drs_job_v5" "private" {
  base_info {
    net_type = "vpc"
  }
}
