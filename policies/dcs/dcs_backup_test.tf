variable "flavor" {}

# expect: fail
resource "huaweicloud_dcs_instance" "omitted" {
  flavor = "redis.ha.xu1.large.r2.4"
}

# expect: fail
resource "huaweicloud_dcs_instance" "manual" {
  flavor = "redis.ha.xu1.large.r2.4"
  backup_policy {
    begin_at    = "02:00-03:00"
    backup_at   = [1, 4]
    backup_type = "manual"
  }
}

resource "huaweicloud_dcs_instance" "automatic" {
  flavor = "redis.ha.xu1.large.r2.4"
  backup_policy {
    begin_at  = "02:00-03:00"
    backup_at = [1, 4]
    save_days = 7
  }
}

resource "huaweicloud_dcs_instance" "older_spelling" {
  flavor    = "redis.ha.xu1.large.r2.4"
  save_days = 7
  begin_at  = "02:00-03:00"
  backup_at = [1]
}

resource "huaweicloud_dcs_instance" "single_node" {
  flavor = "redis.single.xu1.large.4"
}

resource "huaweicloud_dcs_instance" "any_flavor" {
  flavor = var.flavor
  backup_policy {
    begin_at  = "02:00-03:00"
    backup_at = [1, 4]
    save_days = 7
  }
}

# expect: unknown
resource "huaweicloud_dcs_instance" "undecided" {
  flavor = var.flavor
}
