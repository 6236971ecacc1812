"""The result cache: a stack is checked again only if something that it depends on has changed."""
