variable "login" {}

# expect: fail
resource "terraform_data" "provisioned" {
  provisioner "remote-exec" {
    connection {
      password = "Example-Pass-1"
    }
  }
}

# expect: fail
resource "terraform_data" "falls_back" {
  connection {
    bastion_password = coalesce(var.login, "Example-Pass-1")
  }
}

resource "terraform_data" "given" {
  connection {
    password         = var.login
    bastion_password = self.output
  }
}

# expect: fail
resource "terraform_data" "with_key" {
  connection {
    private_key = "-----BEGIN PRIVATE KEY-----\nexample\n-----END PRIVATE KEY-----"
  }
}

resource "terraform_data" "from_home" {
  connection {
    private_key = file(pathexpand("~/.ssh/id_rsa"))
  }
}
