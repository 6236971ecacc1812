"""Stack sets: one template, deployed in many regions and accounts."""
