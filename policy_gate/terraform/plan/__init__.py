"""From a plan's JSON to the stack that its template would give."""
