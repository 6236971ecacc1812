variable "password" {}

variable "environment" {}

resource "huaweicloud_fgs_function" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_fgs_function" "password" {
  user_data = jsonencode({ DB_PASSWORD = "example-only" })
}

# expect: fail
resource "huaweicloud_fgs_function" "camel_case" {
  user_data = jsonencode({ secretAccessKey = "example-only" })
}

# expect: fail
resource "huaweicloud_fgs_function" "short_name" {
  user_data = jsonencode({ HW_SK = "example-only" })
}

resource "huaweicloud_fgs_function" "harmless" {
  user_data = jsonencode({ LOG_LEVEL = "info", SECRET_NAME = "db", TASK = "sync", OBJECT_KEY = "a.txt" })
}

resource "huaweicloud_fgs_function" "no_value" {
  user_data = jsonencode({ API_KEY = "", USE_TOKEN = "true" })
}

resource "huaweicloud_fgs_function" "encrypted" {
  encrypted_user_data = jsonencode({ DB_PASSWORD = var.password })
}

resource "huaweicloud_fgs_function" "not_json" {
  user_data = "level=info"
}

resource "huaweicloud_fgs_function" "not_an_object" {
  user_data = jsonencode(["token"])
}

# expect: unknown
resource "huaweicloud_fgs_function" "undecided" {
  user_data = var.environment
}

# expect: fail
resource "huaweicloud_fgs_function" "jdbc" {
  user_data = jsonencode({ DB_URL = "jdbc:mysql://db/shop?user=a&password=Example-Pass-1" })
}

# expect: fail
resource "huaweicloud_fgs_function" "dsn" {
  user_data = jsonencode({ DB_URL = "app:Example-Pass-1@tcp(db:3306)/shop" })
}

# expect: fail
resource "huaweicloud_fgs_function" "ado" {
  user_data = jsonencode({ DB_URL = "Server=db;Pwd=Example-Pass-1" })
}

# expect: fail
resource "huaweicloud_fgs_function" "named_db_password_prod" {
  user_data = jsonencode({ DB_PASSWORD_PROD = "Example-Pass-1" })
}

# expect: fail
resource "huaweicloud_fgs_function" "named_pwd" {
  user_data = jsonencode({ pwd = "Example-Pass-1" })
}

# expect: fail
resource "huaweicloud_fgs_function" "named_pass" {
  user_data = jsonencode({ PASS = "Example-Pass-1" })
}

# expect: fail
resource "huaweicloud_fgs_function" "trailing_underscore" {
  user_data = jsonencode({ PASSWORD_ = "Example-Pass-1" })
}

variable "db_password" {
  default = "only lower case"
}

# expect: fail
resource "huaweicloud_fgs_function" "from_a_secret_variable" {
  user_data = jsonencode({ LOGIN = var.db_password })
}

# expect: fail
resource "huaweicloud_fgs_function" "name_with_a_suffix" {
  user_data = jsonencode({ DB_PASSWORD_RO = "dummy-Passw0rd" })
}

# expect: fail
resource "huaweicloud_fgs_function" "address_with_an_email" {
  user_data = jsonencode({ MAIL = "smtp://me%40example.com:dummy-Passw0rd@mail.example.com" })
}

resource "huaweicloud_fgs_function" "about_secrets" {
  user_data = jsonencode({ SECRET_NAME = "Prod-Db-2024", TOKEN_BACKEND = "redis", TOKENIZER = "Qwen2-7B-Instruct" })
}

resource "huaweicloud_vpc" "assigned" {}

resource "huaweicloud_fgs_function" "with_an_id" {
  user_data = jsonencode({ VPC = huaweicloud_vpc.assigned.id })
}
