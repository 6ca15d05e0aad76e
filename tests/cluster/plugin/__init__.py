"""The plugin, in a real sbatch, salloc and srun."""
