"""Tries fixes in memory on every stack that reads their files, and keeps those that do no harm."""
