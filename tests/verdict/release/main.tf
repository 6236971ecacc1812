variable "cidr" {}

resource "huaweicloud_networking_secgroup_rule" "database" {
  direction         = "ingress"
  ethertype         = "IPv4"
  security_group_id = "group"
  protocol          = "tcp"
  ports             = "3306"
  remote_ip_prefix  = "0.0.0.0/0"
  description       = "database"
}

resource "huaweicloud_networking_secgroup_rule" "undecided" {
  direction         = "ingress"
  ethertype         = "IPv4"
  security_group_id = "group"
  protocol          = "tcp"
  ports             = "22"
  remote_ip_prefix  = var.cidr
  description       = "shell"
}

resource "huaweicloud_vpc_network_acl" "open" {
  name = "open"
  ingress_rules {
    action            = "allow"
    ip_version        = 4
    protocol          = "tcp"
    source_ip_address = "0.0.0.0/0"
    destination_port  = "22"
  }
}

resource "huaweicloud_identity_role" "admin" {
  name        = "admin"
  description = "admin"
  type        = "AX"
  policy = jsonencode({
    Version = "1.1"
    Statement = [
      { Effect = "Allow", Action = ["*:*:*"], Resource = ["obs:*:*:bucket:a"] },
      { Effect = "Allow", Action = ["*:*:*"], Resource = ["obs:*:*:bucket:b"] },
    ]
  })
}
