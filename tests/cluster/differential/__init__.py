"""Holds the parser's reading of a submission against the installed Slurm's."""
