variable "agents" {}

# expect: fail
resource "huaweicloud_compute_instance" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_compute_instance" "monitoring_only" {
  name       = "monitoring-only"
  agent_list = "ces"
}

resource "huaweicloud_compute_instance" "listed" {
  name       = "listed"
  agent_list = "ces, hss,hss-ent"
}

resource "huaweicloud_compute_instance" "protected" {
  name = "protected"
}

resource "huaweicloud_hss_host_protection" "protected" {
  host_id       = huaweicloud_compute_instance.protected.id
  version       = "hss.version.basic"
  charging_mode = "postPaid"
}

# expect: unknown
resource "huaweicloud_compute_instance" "undecided" {
  name       = "undecided"
  agent_list = var.agents
}
