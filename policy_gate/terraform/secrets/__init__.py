"""Finding the secrets of a stack, and hiding them."""
