"""Scripts that build, document and measure the project. None ships in the wheel."""
