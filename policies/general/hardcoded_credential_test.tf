variable "secret" {}

# expect: fail
resource "huaweicloud_oms_migration_task" "literal" {
  source_object {
    access_key = "DUMMY"
    secret_key = "dummy-secret"
  }
}

resource "huaweicloud_oms_migration_task" "given" {
  source_object {
    access_key = "DUMMY"
    secret_key = var.secret
  }
}

# expect: fail
resource "huaweicloud_apig_signature" "literal" {
  secret = "dummy-secret"
}

# expect: fail
resource "huaweicloud_servicestage_repo_token_authorization" "literal" {
  token = "dummy-token"
}

# expect: fail
resource "huaweicloud_fgs_function" "literal" {
  encrypted_user_data = jsonencode({ TOKEN = "dummy-token" })
}

resource "huaweicloud_fgs_function" "given" {
  encrypted_user_data = jsonencode({ TOKEN = var.secret })
}

# expect: fail
data "huaweicloud_oms_buckets" "written" {
  sk = "exampleexampleexampleexample"
}

# expect: fail
resource "huaweicloud_meeting_user" "literal" {
  app_id  = "example"
  app_key = "dummy-Passw0rd"
}

# expect: fail
resource "huaweicloud_codearts_inspector_website" "literal" {
  login_cookie = "dummy-Passw0rd"
}

# expect: fail
resource "huaweicloud_oms_migration_task" "not_marked_sensitive" {
  source_cdn {
    authentication_key = "dummy-Passw0rd"
  }
}

# expect: fail
data "huaweicloud_oms_bucket_cdn_info" "in_a_block" {
  source_cdn {
    authentication_key = "dummy-Passw0rd"
  }
}

variable "app_code" {}

# expect: fail
resource "huaweicloud_apig_application" "written_code" {
  app_codes = [var.app_code, "dummy-application-code"]
}

resource "huaweicloud_apig_application" "given_code" {
  app_codes = [var.app_code]
}
