variable "subnet_id" {}

variable "enabled" {}

# expect: fail
resource "huaweicloud_vpcep_endpoint" "omitted" {
  service_id = "service"
  vpc_id     = "vpc"
  network_id = var.subnet_id
}

# expect: fail
resource "huaweicloud_vpcep_endpoint" "list_unused" {
  service_id = "service"
  vpc_id     = "vpc"
  network_id = "subnet"
  whitelist  = ["10.0.0.0/24"]
}

# expect: fail
resource "huaweicloud_vpcep_endpoint" "everyone" {
  service_id       = "service"
  vpc_id           = "vpc"
  network_id       = "subnet"
  enable_whitelist = true
  whitelist        = ["0.0.0.0/0"]
}

resource "huaweicloud_vpcep_endpoint" "listed" {
  service_id       = "service"
  vpc_id           = "vpc"
  network_id       = "subnet"
  enable_whitelist = true
  whitelist        = ["10.0.0.0/24"]
}

resource "huaweicloud_vpcep_endpoint" "gateway" {
  service_id = "service"
  vpc_id     = "vpc"
}

# expect: unknown
resource "huaweicloud_vpcep_endpoint" "undecided" {
  service_id       = "service"
  vpc_id           = "vpc"
  network_id       = "subnet"
  enable_whitelist = var.enabled
}
