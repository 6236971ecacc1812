variable "authentication" {}

resource "huaweicloud_fgs_trigger" "omitted" {
  type = "APIG"
  apig {
    api_name = "orders"
  }
}

# expect: fail
resource "huaweicloud_fgs_trigger" "open" {
  type = "APIG"
  apig {
    api_name                = "orders"
    security_authentication = "NONE"
  }
}

resource "huaweicloud_fgs_trigger" "app" {
  type = "APIG"
  apig {
    api_name                = "orders"
    security_authentication = "APP"
  }
}

# expect: unknown
resource "huaweicloud_fgs_trigger" "undecided" {
  type = "APIG"
  apig {
    api_name                = "orders"
    security_authentication = var.authentication
  }
}

# expect: fail
resource "huaweicloud_fgs_function_trigger" "open" {
  type       = "DEDICATEDGATEWAY"
  event_data = jsonencode({ auth = "NONE" })
}

resource "huaweicloud_fgs_function_trigger" "signed" {
  type       = "DEDICATEDGATEWAY"
  event_data = jsonencode({ auth = "IAM" })
}

# expect: fail
resource "huaweicloud_fgs_function_trigger" "escaped" {
  type       = "DEDICATEDGATEWAY"
  event_data = "{\"auth\": \"\\u004eONE\"}"
}
