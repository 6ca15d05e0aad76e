"""What must be the same in the plugin and in the controller's gate."""
