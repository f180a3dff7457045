"""The models that can be asked for by name, and their blend."""
