"""The nouns that the other packages pass to each other."""
