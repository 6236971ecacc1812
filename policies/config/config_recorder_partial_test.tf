variable "all" {}

# expect: fail
resource "huaweicloud_rms_resource_recorder" "partial" {
  selector {
    all_supported  = false
    resource_types = ["vpc.vpcs"]
  }
}

resource "huaweicloud_rms_resource_recorder" "everything" {
  selector {
    all_supported = true
  }
}

# expect: unknown
resource "huaweicloud_rms_resource_recorder" "undecided" {
  selector {
    all_supported = var.all
  }
}
