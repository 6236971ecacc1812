"""Remote modules: from a source address to its files. Imported only when fetching is turned on."""
