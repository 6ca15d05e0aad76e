"""What the tests of several files share, on top of the harness."""
