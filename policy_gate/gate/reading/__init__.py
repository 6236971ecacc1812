"""From a target to its evaluated stack. No policy is involved yet."""
