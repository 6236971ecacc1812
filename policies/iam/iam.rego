# METADATA
# title: What the IAM rules share
package huawei.iam

import data.gate.tf

# The argument that holds a custom policy's document, by type. A huaweicloud_identity_role is such a policy.
documents := {"huaweicloud_identity_role": "policy", "huaweicloud_identityv5_policy": "policy_document"}

password_policies := {"huaweicloud_identity_password_policy", "huaweicloud_identityv5_password_policy"}

login_policies := {"huaweicloud_identity_login_policy", "huaweicloud_identityv5_login_policy"}

# The system roles that administer the whole account, by the name that the API uses.
administrators := {"te_admin": "Tenant Administrator", "secu_admin": "Security Administrator"}

has_console_access(user) if not tf.is_set(user, "access_type")

has_console_access(user) if user.values.access_type != "programmatic"

is_administrator(role) if role in administrators

is_administrator(role) if role in object.keys(administrators)
