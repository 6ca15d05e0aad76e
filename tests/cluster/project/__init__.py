"""The manual, the packages, and the project's own test tools."""
