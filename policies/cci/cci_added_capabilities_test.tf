variable "capabilities" {}

resource "huaweicloud_cciv2_pod" "omitted" {
  containers {
    name = "app"
  }
}

resource "huaweicloud_cciv2_pod" "narrow" {
  containers {
    name = "app"
    security_context {
      capabilities {
        add = ["NET_BIND_SERVICE"]
      }
    }
  }
}

# expect: fail
resource "huaweicloud_cciv2_pod" "admin" {
  containers {
    name = "app"
    security_context {
      capabilities {
        add = ["CAP_SYS_ADMIN"]
      }
    }
  }
}

# expect: fail
resource "huaweicloud_cciv2_deployment" "all" {
  template {
    spec {
      containers {
        name = "app"
        security_context {
          capabilities {
            add = ["ALL"]
          }
        }
      }
    }
  }
}

# expect: unknown
resource "huaweicloud_cciv2_pod" "undecided" {
  containers {
    name = "app"
    security_context {
      capabilities {
        add = var.capabilities
      }
    }
  }
}
