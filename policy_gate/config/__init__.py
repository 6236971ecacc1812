"""Settings from flags, the environment and `policy-gate.toml`. The only reader of the environment."""
