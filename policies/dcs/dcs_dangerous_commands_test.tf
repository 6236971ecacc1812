# expect: fail
resource "huaweicloud_dcs_instance" "omitted" {
  engine         = "Redis"
  engine_version = "6.0"
}

# expect: fail
resource "huaweicloud_dcs_instance" "partly" {
  engine          = "Redis"
  engine_version  = "6.0"
  rename_commands = { keys = "list_keys" }
}

resource "huaweicloud_dcs_instance" "renamed" {
  engine          = "Redis"
  engine_version  = "6.0"
  rename_commands = { flushall = "wipe_all", flushdb = "wipe_db", keys = "list_keys" }
}

resource "huaweicloud_dcs_instance" "redis_3" {
  engine         = "Redis"
  engine_version = "3.0"
}

resource "huaweicloud_dcs_instance" "memcached" {
  engine = "Memcached"
}
