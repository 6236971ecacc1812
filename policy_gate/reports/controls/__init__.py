"""The frameworks' controls, as a part of the reports for people. Imported only if a result has any."""
