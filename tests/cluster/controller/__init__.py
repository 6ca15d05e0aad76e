"""The controller's gate, in a real slurmctld."""
