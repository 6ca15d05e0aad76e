"""The product's reading of a job agrees with the installed Slurm's."""
