"""Works out from a rule's syntax tree which parts of the input it can read, and under what conditions."""
