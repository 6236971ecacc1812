metadata:
  id: CKV2_PUBLIC_BUCKET
  name: The bucket is public
  category: GENERAL_SECURITY
definition:
  cond_type: attribute
  resource_types: [huaweicloud_obs_bucket]
  attribute: acl
  operator: not_equals
  value: public-read
