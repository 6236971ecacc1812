terraform {
  backend "s3" {
    bucket     = "state"
    key        = "shop.tfstate"
    access_key = "DUMMYACCESSKEY" # expect: fail
    secret_key = "dummy/secret"   # expect: fail
    token      = ""

    skip_credentials_validation = true
  }
}
