# expect: fail
resource "huaweicloud_css_cluster" "omitted" {
  name = "omitted"
}

resource "huaweicloud_css_cluster" "inline" {
  backup_strategy {
    start_time = "00:00 GMT+08:00"
  }
}

resource "huaweicloud_css_cluster" "enabled" {
  name = "enabled"
}

resource "huaweicloud_css_snapshot_setting" "enabled" {
  cluster_id = huaweicloud_css_cluster.enabled.id
  enable     = true
}

# expect: fail
resource "huaweicloud_css_cluster" "not_enabled" {
  name = "not-enabled"
}

resource "huaweicloud_css_snapshot_setting" "not_enabled" {
  cluster_id = huaweicloud_css_cluster.not_enabled.id
}
