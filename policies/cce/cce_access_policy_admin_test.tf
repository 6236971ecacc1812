# expect: fail
resource "huaweicloud_cce_access_policy" "everywhere" {
  clusters    = ["*"]
  policy_type = "CCEClusterAdminPolicy"
}

# expect: fail
resource "huaweicloud_cce_access_policy" "edits_all" {
  clusters    = ["*"]
  policy_type = "CCEEditPolicy"
  access_scope {
    namespaces = ["*"]
  }
}

# expect: fail
resource "huaweicloud_cce_access_policy" "one_cluster" {
  clusters    = ["c1"]
  policy_type = "CCEClusterAdminPolicy"
}

resource "huaweicloud_cce_access_policy" "edits_one" {
  clusters    = ["*"]
  policy_type = "CCEEditPolicy"
  access_scope {
    namespaces = ["shop"]
  }
}

resource "huaweicloud_cce_access_policy" "views" {
  clusters    = ["*"]
  policy_type = "CCEViewPolicy"
}

resource "huaweicloud_cce_cluster" "main" {}

resource "huaweicloud_cce_access_policy" "operates" {
  clusters    = [huaweicloud_cce_cluster.main.id]
  policy_type = "CCEAdminPolicy"
}
