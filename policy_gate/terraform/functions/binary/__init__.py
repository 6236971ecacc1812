"""Functions of bytes: encodings, digests and decryption."""
