"""From a rule's remedy to edits of the source. Nothing here tries them or writes them."""
