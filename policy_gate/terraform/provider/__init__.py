"""What is known of a provider's types. Nothing else in `terraform` names them."""
