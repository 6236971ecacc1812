variable "password" {}

# expect: fail
resource "huaweicloud_cciv2_pod" "literal" {
  containers {
    env {
      name  = "DB_PASSWORD"
      value = "dummy-Passw0rd"
    }
  }
}

# expect: fail
resource "huaweicloud_cciv2_pod" "address" {
  init_containers {
    env {
      name  = "DATABASE_URL"
      value = "mysql://app:dummy-Passw0rd@db/shop"
    }
  }
}

resource "huaweicloud_cciv2_pod" "given" {
  containers {
    env {
      name  = "DB_PASSWORD"
      value = var.password
    }
    env {
      name  = "TOKEN_TTL"
      value = "3600"
    }
  }
}

# expect: fail
resource "huaweicloud_cciv2_deployment" "literal" {
  template {
    spec {
      containers {
        env {
          name  = "apiKey"
          value = "dummy-key"
        }
      }
    }
  }
}

# expect: fail
resource "huaweicloud_servicestagev3_component" "literal" {
  envs {
    name  = "SECRET_KEY"
    value = "dummy-key"
  }
}

# expect: fail
resource "huaweicloud_modelarts_service" "literal" {
  config {
    envs = { HF_TOKEN = "dummy-token" }
  }
}

resource "huaweicloud_modelarts_service" "plain" {
  config {
    envs = { MODE = "fast", HF_TOKEN = var.password }
  }
}

# expect: fail
resource "huaweicloud_cciv2_config_map" "literal" {
  data = { "db.password" = "dummy-Passw0rd" }
}

# expect: fail
resource "huaweicloud_cciv2_secret" "literal" {
  string_data = { login = "dummy-Passw0rd" }
}

resource "huaweicloud_cciv2_secret" "given" {
  string_data = { username = "app", password = var.password }
}

resource "huaweicloud_cciv2_secret" "public" {
  string_data = { DB_HOST = "db.example.com", PGPORT = 5432, dbUser = "app", TOKEN_HOST = "login.example.com" }
  data        = { username = base64encode("app"), host = huaweicloud_compute_instance.literal.access_ip_v4 }
}

# expect: fail
resource "huaweicloud_cciv2_secret" "address_as_host" {
  string_data = { MONGO_HOST = "mongodb://root:dummyPassw0rd@10.0.0.5:8635/app" }
}

# expect: fail
resource "huaweicloud_cciv2_secret" "encoded_address_as_host" {
  data = { MONGO_HOST = base64encode("mongodb://root:dummyPassw0rd@10.0.0.5:8635/app") }
}

# expect: fail
resource "huaweicloud_cciv2_secret" "password_of_user" {
  string_data = { DB_PASSWORD_APP_USER = "dummy" }
}

# expect: fail
resource "huaweicloud_cciv2_secret" "token_of_user" {
  string_data = { TOKEN_CI_USER = "dummy-Passw0rd" }
}

# expect: fail
resource "huaweicloud_cciv2_secret" "within_a_word" {
  string_data = { REPORT = "dummy-Passw0rd" }
}

# expect: fail
resource "huaweicloud_cciv2_config_map" "beside_an_address" {
  data = { DB = "mysql://root:dummy0word@${huaweicloud_compute_instance.literal.access_ip_v4}/app" }
}

resource "huaweicloud_cciv2_config_map" "given_beside_an_address" {
  data = { DB = "mysql://root:${var.password}@${huaweicloud_compute_instance.literal.access_ip_v4}/app" }
}

# expect: fail
resource "huaweicloud_cciv2_config_map" "number" {
  data = { DB_PASSWORD = 20481024 }
}

# expect: fail
resource "huaweicloud_dli_global_variable" "literal" {
  name  = "db_password"
  value = "dummy-Passw0rd"
}

resource "huaweicloud_dli_global_variable" "plain" {
  name  = "db_host"
  value = "10.0.0.5"
}

# expect: fail
resource "huaweicloud_compute_instance" "literal" {
  metadata = { db_password = "dummy-Passw0rd" }
}

resource "huaweicloud_compute_instance" "plain" {
  metadata = { peer = huaweicloud_compute_instance.literal.id }
}

# expect: fail
resource "huaweicloud_cciv2_config_map" "file" {
  data = { "app.properties" = "db.user=app\ndb.password=Example-Pass-1" }
}

resource "huaweicloud_cciv2_config_map" "file_with_placeholder" {
  data = { "app.yaml" = "password: $${DB_PASSWORD}\nreset_password: false\npassword_length: 123456" }
}

# expect: fail
resource "huaweicloud_as_configuration" "metadata" {
  instance_config {
    metadata = { db_password = "dummy-Passw0rd" }
  }
}

# expect: fail
resource "huaweicloud_codearts_pipeline" "variable" {
  variables {
    name      = "DEPLOY_TOKEN"
    value     = "dummy-Passw0rd"
    is_secret = true
  }
}

# expect: fail
resource "huaweicloud_apig_group" "variable" {
  environment {
    variable {
      name  = "db_password"
      value = "dummy-Passw0rd"
    }
  }
}

# expect: fail
resource "huaweicloud_modelarts_training_job" "tuning" {
  ftjob_config {
    task_env {
      envs {
        env_name = "HF_TOKEN"
        value    = "dummy-Passw0rd"
      }
    }
  }
}

# expect: fail
resource "huaweicloud_cae_component" "literal" {
  configurations {
    type = "env"
    data = jsonencode({ spec = { envs = { API_TOKEN = "dummy-token" } } })
  }
}

resource "huaweicloud_cae_component_configurations" "literal" {
  # expect: fail
  items {
    type = "env"
    data = jsonencode({ spec = { envs = { DB_PASSWORD = "dummy-Passw0rd" } } })
  }
}

resource "huaweicloud_cae_component_configurations" "given" {
  items {
    type = "env"
    data = jsonencode({ spec = { envs = { DB_PASSWORD = var.password, MODE = "production" } } })
  }
}

# expect: fail
resource "huaweicloud_fgs_function_trigger" "literal" {
  event_data = jsonencode({ db_password = "dummy-Passw0rd" })
}

resource "huaweicloud_fgs_function_trigger" "given" {
  event_data = jsonencode({ db_user = "rwuser", db_password = var.password })
}

# expect: fail
resource "huaweicloud_fgs_application" "literal" {
  params = jsonencode({ password = "dummy-Passw0rd" })
}

# expect: fail
resource "huaweicloud_cciv2_pod" "argument" {
  containers {
    args = ["--password=dummy-Passw0rd"]
  }
}

resource "huaweicloud_cciv2_pod" "given_argument" {
  containers {
    args = ["--password=${var.password}", "--password=$(DB_PASSWORD)", "--password-file=/run/password"]
  }
}

# expect: fail
resource "huaweicloud_cciv2_config_map" "token_by_prefix" {
  data = { GH = "ghp_dummydummydummydummydummy" }
}

# expect: fail
resource "huaweicloud_fgs_function_trigger" "key_in_a_document" {
  event_data = jsonencode({ secret_key = "dummydummydummydummy" })
}

# expect: fail
resource "huaweicloud_fgs_function" "argument" {
  custom_image {
    args = "--db=mysql://root:dummy-Passw0rd@db.internal/app"
  }
}

resource "huaweicloud_fgs_function" "given_argument" {
  custom_image {
    args = "--db=mysql://root:${var.password}@db.internal/app"
  }
}

# expect: fail
resource "huaweicloud_modelarts_training_job" "command" {
  algorithm {
    command = "train --password=dummy-Passw0rd"
  }
}

# expect: fail
resource "huaweicloud_servicestagev3_component" "command" {
  command = jsonencode({ args = ["--db=mysql://root:dummy-Passw0rd@db.internal/app"] })
}

# expect: fail
resource "huaweicloud_cse_microservice_engine_configuration" "literal" {
  key   = "spring.datasource.password"
  value = "dummy-Passw0rd"
}

resource "huaweicloud_cse_microservice_engine_configuration" "given" {
  key   = "spring.datasource.password"
  value = var.password
}
