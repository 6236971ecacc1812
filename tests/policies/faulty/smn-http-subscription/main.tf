terraform {
  required_providers {
    huaweicloud = {
      source = "huaweicloud/huaweicloud"
    }
  }
}

provider "huaweicloud" {
  region = "ap-southeast-3"
}

resource "huaweicloud_smn_topic" "main" {
  name = "security-alerts"
}

resource "huaweicloud_smn_subscription" "hook" {
  topic_urn = huaweicloud_smn_topic.main.id
  protocol  = "http"
  endpoint  = "http://alerts.example.com/hooks/cloud"
}
