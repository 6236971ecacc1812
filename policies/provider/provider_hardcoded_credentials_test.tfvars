given      = "GIVENACCESSKEY"
overridden = "given-secret"
