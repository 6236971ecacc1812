variable "runtime" {}

# expect: fail
resource "huaweicloud_fgs_function" "retired" {
  runtime = "Python2.7"
}

# expect: fail
resource "huaweicloud_fgs_function_v2" "old_name" {
  runtime = "Node.js6.10"
}

resource "huaweicloud_fgs_function" "maintained" {
  runtime = "Python3.10"
}

# expect: unknown
resource "huaweicloud_fgs_function" "undecided" {
  runtime = var.runtime
}
