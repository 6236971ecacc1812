resource "huaweicloud_vpc_eip" "main" {
  name = "main"
}

resource "huaweicloud_mapreduce_cluster" "omitted" {
  name = "omitted"
}

resource "huaweicloud_mapreduce_cluster" "empty" {
  eip_id = ""
}

# expect: fail
resource "huaweicloud_mapreduce_cluster" "by_id" {
  eip_id = huaweicloud_vpc_eip.main.id
}

# expect: fail
resource "huaweicloud_mapreduce_cluster" "by_address" {
  public_ip = "203.0.113.7"
}
