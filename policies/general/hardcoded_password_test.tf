variable "given" {}

variable "not_given" {}

variable "defaulted" {
  default   = "Example-Pass-1"
  sensitive = true
}

variable "overridden" {
  default = "Example-Pass-2"
}

variable "optional" {
  type    = string
  default = null
}

locals {
  password = "Example-${"Pass"}-3"
}

resource "random_password" "generated" {
  length = 20
}

# expect: fail
resource "huaweicloud_compute_instance" "literal" {
  name       = "literal"
  admin_pass = "Example-Pass-4"
}

# expect: fail
resource "huaweicloud_dcs_instance" "variable_default" {
  password = var.defaulted
}

# expect: fail
resource "huaweicloud_dws_cluster" "local" {
  user_pwd = local.password
}

resource "huaweicloud_rds_instance" "nested" {
  db {
    type     = "MySQL"
    version  = "8.0"
    password = "Example-Pass-5" # expect: fail
  }
}

# expect: fail
resource "huaweicloud_gaussdb_mysql_instance" "old_name" {
  password = "Example-Pass-6"
}

# The provider does not mark psk as sensitive.
# expect: fail
resource "huaweicloud_vpn_connection" "shared_key" {
  name = "shared-key"
  psk  = "Example-Key-7"
}

resource "huaweicloud_compute_instance" "omitted" {
  name = "omitted"
}

resource "huaweicloud_compute_instance" "empty" {
  name       = "empty"
  admin_pass = ""
}

resource "huaweicloud_compute_instance" "null" {
  name       = "null"
  admin_pass = var.optional
}

resource "huaweicloud_compute_instance" "given" {
  name       = "given"
  admin_pass = var.given
}

resource "huaweicloud_compute_instance" "overridden" {
  name       = "overridden"
  admin_pass = var.overridden
}

resource "huaweicloud_compute_instance" "not_given" {
  name       = "not-given"
  admin_pass = var.not_given
}

resource "huaweicloud_compute_instance" "generated" {
  name       = "generated"
  admin_pass = random_password.generated.result
}

resource "huaweicloud_rds_instance" "nested_not_given" {
  db {
    type     = "MySQL"
    version  = "8.0"
    password = var.not_given
  }
}

# expect: fail
resource "huaweicloud_ddm_account" "derived" {
  password = "dummy-Passw0rd"
}

# expect: fail
resource "huaweicloud_workspace_service" "nested" {
  ad_domain {
    password = "dummy-Passw0rd"
  }
}

# expect: fail
resource "huaweicloud_drs_connection" "deep" {
  endpoint {
    source_sharding {
      db_password = "dummy-Passw0rd"
    }
  }
}

# expect: fail
data "huaweicloud_cse_microservices" "written" {
  admin_pass = "Example-Pass-1"
}

# expect: fail
resource "huaweicloud_dc_virtual_interface" "written" {
  bgp_md5 = "Example-Pass-1"
}
