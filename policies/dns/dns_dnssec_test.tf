variable "dnssec" {}

# expect: fail
resource "huaweicloud_dns_zone" "omitted" {
  name = "example.com."
}

# expect: fail
resource "huaweicloud_dns_zone" "disabled" {
  dnssec = "DISABLE"
}

resource "huaweicloud_dns_zone" "signed" {
  dnssec = "ENABLE"
}

resource "huaweicloud_dns_zone" "private" {
  zone_type = "private"
}

# expect: unknown
resource "huaweicloud_dns_zone" "undecided" {
  dnssec = var.dnssec
}
