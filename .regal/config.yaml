rules:
  idiomatic:
    # Folders are services and packages are rule ids, so the two do not mirror each other.
    directory-package-mismatch:
      level: ignore
    # The gate finds every `deny` by itself.
    no-defined-entrypoint:
      level: ignore
  style:
    # A rule's input is the whole stack, and its helpers are private to its file.
    external-reference:
      level: ignore
