# expect: fail
resource "huaweicloud_waf_rule_blacklist" "everyone" {
  action     = 1
  ip_address = "0.0.0.0/0"
}

resource "huaweicloud_waf_rule_blacklist" "scanner" {
  action     = 1
  ip_address = "203.0.113.7"
}

resource "huaweicloud_waf_rule_blacklist" "blocks" {
  action     = 0
  ip_address = "0.0.0.0/0"
}

# expect: fail
resource "huaweicloud_waf_rule_global_protection_whitelist" "site" {
  ignore_waf_protection = "all"
  conditions {
    field   = "url"
    logic   = "prefix"
    content = "/"
  }
}

# expect: fail
resource "huaweicloud_waf_rule_global_protection_whitelist" "upload" {
  ignore_waf_protection = "all"
  conditions {
    field   = "url"
    logic   = "equal"
    content = "/upload"
  }
}

resource "huaweicloud_waf_rule_global_protection_whitelist" "one_rule" {
  ignore_waf_protection = "091004"
  conditions {
    field   = "url"
    logic   = "prefix"
    content = "/"
  }
}

# expect: fail
resource "huaweicloud_waf_address_group" "everyone" {
  ip_addresses = ["0.0.0.0/0"]
}

resource "huaweicloud_waf_rule_blacklist" "by_group" {
  action           = 1
  address_group_id = huaweicloud_waf_address_group.everyone.id
}

# expect: fail
resource "huaweicloud_waf_batch_create_whiteblackip_rules" "everyone" {
  white = 1
  addr  = "0.0.0.0/0"
}

resource "huaweicloud_waf_batch_create_whiteblackip_rules" "scanner" {
  white = 1
  addr  = "203.0.113.7"
}

resource "huaweicloud_waf_batch_create_whiteblackip_rules" "blocks" {
  white = 0
  addr  = "0.0.0.0/0"
}

# expect: fail
resource "huaweicloud_waf_batch_update_whiteblackip_rules" "by_group" {
  white       = 1
  ip_group_id = huaweicloud_waf_address_group.everyone.id
}

# expect: fail
resource "huaweicloud_waf_rule_global_protection_whitelist" "in_a_list" {
  ignore_waf_protection = "xss;all"
  conditions {
    field   = "url"
    logic   = "prefix"
    content = "/"
  }
}

# expect: fail
resource "huaweicloud_waf_rule_global_protection_whitelist" "every_address" {
  ignore_waf_protection = "bypass"
  conditions {
    field   = "ip"
    logic   = "equal"
    content = "0.0.0.0/0"
  }
}

# expect: fail
resource "huaweicloud_waf_batch_create_ignore_rules" "site" {
  rule = "bypass"
  conditions {
    category        = "url"
    logic_operation = "prefix"
    contents        = ["/"]
  }
}

# expect: fail
resource "huaweicloud_waf_batch_create_ignore_rules" "upload" {
  rule = "all"
  conditions {
    category        = "url"
    logic_operation = "prefix"
    contents        = ["/upload"]
  }
}

resource "huaweicloud_waf_batch_create_ignore_rules" "one_rule" {
  rule = "091004"
  conditions {
    category        = "url"
    logic_operation = "prefix"
    contents        = ["/"]
  }
}
