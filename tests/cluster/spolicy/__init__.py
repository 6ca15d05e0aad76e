"""The spolicy command."""
