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
resource "huaweicloud_fgs_function" "key_with_a_suffix" {
  user_data = jsonencode({ API_KEY_PROD = "dummyDummy9dummy" })
}

# expect: fail
resource "huaweicloud_fgs_function" "numbered_password" {
  user_data = jsonencode({ DB_PASS2 = "dummy-Passw0rd" })
}

resource "huaweicloud_fgs_function" "about_a_key" {
  user_data = jsonencode({ API_KEY_HEADER = "X-Api-Key-V2", PASS_THROUGH = "Route2Backend", SIGNING_KEY_CURVE = "Curve25519" })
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

# expect: fail
resource "huaweicloud_fgs_function" "user_is_an_email" {
  user_data = jsonencode({ MAIL = "smtp://me@example.com:dummy2024@mail.example.com" })
}

# expect: fail
resource "huaweicloud_fgs_function" "user_is_a_variable" {
  user_data = jsonencode({ MAIL = "smtp://$USER:2024dummy@mail.example.com" })
}

# expect: fail
resource "huaweicloud_fgs_function" "key_in_a_document" {
  user_data = jsonencode({ CONFIG = jsonencode({ secret_key = "dummydummydummydummy" }) })
}

# expect: fail
resource "huaweicloud_fgs_function" "short_secret_in_a_document" {
  user_data = jsonencode({ CONFIG = jsonencode({ oauth = { client_secret = "Dummy1234" } }) })
}

# expect: fail
resource "huaweicloud_fgs_function" "github_token" {
  user_data = jsonencode({ GH = "ghp_dummydummydummydummydummy" })
}

# expect: fail
resource "huaweicloud_fgs_function" "bearer" {
  user_data = jsonencode({ AUTHORIZATION = "Bearer dummydummydummydummy" })
}

# expect: fail
resource "huaweicloud_fgs_function" "token_in_a_query" {
  user_data = jsonencode({ HOOK = "https://example.com/send?access_token=dummydummydummydummy" })
}

# expect: fail
resource "huaweicloud_fgs_function" "named_db_pw" {
  user_data = jsonencode({ DB_PW = "example-only" })
}

# expect: fail
resource "huaweicloud_fgs_function" "named_db_pswd" {
  user_data = jsonencode({ DB_PSWD = "example-only" })
}

# expect: fail
resource "huaweicloud_fgs_function" "named_db_psw" {
  user_data = jsonencode({ DB_PSW = "example-only" })
}

# expect: fail
resource "huaweicloud_fgs_function" "named_redispass" {
  user_data = jsonencode({ REDISPASS = "example-only" })
}

# expect: fail
resource "huaweicloud_fgs_function" "named_redis_auth" {
  user_data = jsonencode({ REDIS_AUTH = "example-only" })
}

resource "huaweicloud_fgs_function" "like_short_names" {
  user_data = jsonencode({
    AUTH       = "true"
    AUTH_URL   = "https://example.com/auth"
    BYPASS     = "internal"
    COMPASS    = "north"
    PW_LENGTH  = "12"
    REDIS_AUTH = "yes"
  })
}

resource "huaweicloud_fgs_function" "like_forms" {
  user_data = jsonencode({
    BROKERS = "amqp://app@one.example.com:5672,app@two.example.com:5672"
    CONFIG  = jsonencode({ secret = "db-login", secret_name = "Prod-Db-2024", token = "$TOKEN" })
    HEADER  = "Bearer $TOKEN"
    MAIL    = "smtp://me@example.com:$PASSWORD@mail.example.com"
    REPO    = "ssh://git@example.com:2222/app.git@v1"
  })
}

variable "login" {
  sensitive = true
  default   = "dummy@2024"
}

variable "db_host" {
  sensitive = true
  default   = "primary01"
}

variable "server" {
  sensitive = true
  default   = "db1.example.com"
}

# expect: fail
resource "huaweicloud_fgs_function" "from_a_sensitive_variable" {
  user_data = jsonencode({ DB = var.login })
}

resource "huaweicloud_fgs_function" "sensitive_and_no_secret" {
  user_data = jsonencode({ DB = var.db_host, SERVER = var.server })
}

# expect: fail
resource "huaweicloud_fgs_function" "variable_in_base64" {
  user_data = jsonencode({ DB = base64encode("app:${var.login}") })
}

variable "db" { default = { host = "Primary01", password = "member-word" } }

# expect: fail
resource "huaweicloud_fgs_function" "member" {
  user_data = jsonencode({ DB = var.db.password })
}

resource "huaweicloud_fgs_function" "amounts_and_switches" {
  user_data = jsonencode({ MAX_TOKEN = "4096", maxOutputToken = 512, DB = var.db.host, PASSWORD = "required" })
}

# expect: fail
resource "huaweicloud_fgs_function" "number_as_password" {
  user_data = jsonencode({ DB_PASSWORD = "4096" })
}
