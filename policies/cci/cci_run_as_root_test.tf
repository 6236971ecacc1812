variable "enabled" {}

# expect: fail
resource "huaweicloud_cciv2_pod" "omitted" {
  containers {
    name = "app"
  }
}

resource "huaweicloud_cciv2_pod" "own" {
  containers {
    name = "app"
    security_context {
      run_as_non_root = true
    }
  }
}

resource "huaweicloud_cciv2_pod" "numbered_user" {
  containers {
    name = "app"
    security_context {
      run_as_user = 1000
    }
  }
}

resource "huaweicloud_cciv2_pod" "inherited" {
  security_context {
    run_as_non_root = true
  }
  containers {
    name = "app"
  }
}

# expect: fail
resource "huaweicloud_cciv2_pod" "overridden" {
  security_context {
    run_as_non_root = true
  }
  containers {
    name = "app"
    security_context {
      run_as_non_root = false
    }
  }
}

# expect: fail
resource "huaweicloud_cciv2_pod" "root_init" {
  containers {
    name = "app"
    security_context {
      run_as_non_root = true
    }
  }
  init_containers {
    name = "app"
    security_context {
      run_as_user = 0
    }
  }
}

# expect: fail
resource "huaweicloud_cciv2_deployment" "omitted" {
  template {
    spec {
      containers {
        name = "app"
      }
    }
  }
}

resource "huaweicloud_cciv2_deployment" "own" {
  template {
    spec {
      containers {
        name = "app"
        security_context {
          run_as_non_root = true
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
      run_as_non_root = var.enabled
    }
  }
}
