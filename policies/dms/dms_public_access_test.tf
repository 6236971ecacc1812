variable "enabled" {}

resource "huaweicloud_vpc_eip" "main" {
  name = "main"
}

resource "huaweicloud_dms_kafka_instance" "omitted" {
  name = "omitted"
}

resource "huaweicloud_dms_kafka_instance" "empty" {
  public_ip_ids = []
}

# expect: fail
resource "huaweicloud_dms_kafka_instance" "public" {
  public_ip_ids = [huaweicloud_vpc_eip.main.id]
}

resource "huaweicloud_dms_rabbitmq_instance" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_dms_rabbitmq_instance" "public" {
  public_ip_id = huaweicloud_vpc_eip.main.id
}

resource "huaweicloud_dms_rocketmq_instance" "omitted" {
  name = "omitted"
}

resource "huaweicloud_dms_rocketmq_instance" "off" {
  enable_publicip = false
}

# expect: fail
resource "huaweicloud_dms_rocketmq_instance" "on" {
  enable_publicip = true
}

# expect: unknown
resource "huaweicloud_dms_rocketmq_instance" "undecided" {
  enable_publicip = var.enabled
}

# expect: fail
resource "huaweicloud_dms_kafka_instance_public_access_switch" "on" {
  publicip_id = "eip"
}

resource "huaweicloud_dms_kafka_instance_public_access_switch" "off" {
  instance_id = "i1"
}

# expect: fail
resource "huaweicloud_dms_rocketmq_instance" "address_alone" {
  publicip_id = huaweicloud_vpc_eip.main.id
}

# expect: fail
resource "huaweicloud_dms_rocketmq_instance" "off_with_address" {
  enable_publicip = false
  publicip_id     = huaweicloud_vpc_eip.main.id
}

resource "huaweicloud_dms_rocketmq_instance" "no_address" {
  publicip_id = ""
}

# expect: fail
resource "huaweicloud_dms_kafka_instance" "eip_bound" {}

resource "huaweicloud_vpc_eip_associate" "dms_kafka_instance" {
  fixed_ip = huaweicloud_dms_kafka_instance.eip_bound.cross_vpc_accesses[0].listener_ip
}

# expect: fail
resource "huaweicloud_dms_rabbitmq_instance" "eip_bound" {}

resource "huaweicloud_vpc_eip_associate" "dms_rabbitmq_instance" {
  fixed_ip = huaweicloud_dms_rabbitmq_instance.eip_bound.connect_address
}

# expect: fail
resource "huaweicloud_dms_rocketmq_instance" "eip_bound" {}

resource "huaweicloud_vpc_eip_associate" "dms_rocketmq_instance" {
  fixed_ip = huaweicloud_dms_rocketmq_instance.eip_bound.cross_vpc_accesses[0].listener_ip
}

# expect: fail
resource "huaweicloud_dms_instance" "bound" {}

resource "huaweicloud_vpc_eip_associate" "dms_instance" {
  fixed_ip = huaweicloud_dms_instance.bound.connect_address
}

# expect: fail
data "huaweicloud_dms_rabbitmq_instances" "bound" {}

resource "huaweicloud_vpc_eip_associate" "found_dms_rabbitmq_instances" {
  fixed_ip = data.huaweicloud_dms_rabbitmq_instances.bound.instances[0].connect_address
}
