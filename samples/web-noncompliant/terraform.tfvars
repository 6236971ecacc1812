environment = "prod"

bucket_overrides = {
  acl = "public-read"
}
