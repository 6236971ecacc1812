variable "environment" {
  type    = string
  default = "prod"
}

variable "admin_network" {
  description = "Where SSH may come from"
  type        = string
  default     = "10.8.0.0/24"
}

variable "log_bucket" {
  type    = string
  default = "shop-access-logs"
}

variable "subnet_id" {
  description = "Given at deployment. No rule depends on it, so the check needs no value."
  type        = string
}
