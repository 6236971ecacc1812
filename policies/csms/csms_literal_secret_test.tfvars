given = "given-secret"
