# expect: fail
resource "huaweicloud_cce_cluster" "omitted" {
  name = "omitted"
}

resource "huaweicloud_cce_cluster" "audited" {
  name = "audited"
}

resource "huaweicloud_cce_cluster_log_config" "audited" {
  cluster_id = huaweicloud_cce_cluster.audited.id
  log_configs {
    name   = "audit"
    enable = true
  }
}

# expect: fail
resource "huaweicloud_cce_cluster" "disabled" {
  name = "disabled"
}

resource "huaweicloud_cce_cluster_log_config" "disabled" {
  cluster_id = huaweicloud_cce_cluster.disabled.id
  log_configs {
    name   = "audit"
    enable = false
  }
}

# expect: fail
resource "huaweicloud_cce_cluster" "other_log" {
  name = "other-log"
}

resource "huaweicloud_cce_cluster_log_config" "other_log" {
  cluster_id = huaweicloud_cce_cluster.other_log.id
  log_configs {
    name   = "kube-apiserver"
    enable = true
  }
}
