given = "given-private-key"
