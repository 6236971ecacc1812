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

resource "huaweicloud_modelarts_notebook" "research" {
  name      = "research"
  flavor_id = "modelarts.vm.cpu.2u"
  image_id  = "7c1e52a4-90bd-4f36-a8e1-3b6d0c94f27a"
  key_pair  = "data-science"
  volume {
    type = "EVS"
    size = 50
  }
}
