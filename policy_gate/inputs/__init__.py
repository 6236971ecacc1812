"""From what the user names (a file, folder, zip, plan or address) to a snapshot of one stack."""
