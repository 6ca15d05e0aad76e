"""Holds can_run and the explanations against what Slurm does, on generated clusters."""
