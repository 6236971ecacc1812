"""Finding the pull request, and writing to it."""
