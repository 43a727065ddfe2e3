"""The path from a user's call to an operator's body: argument conversion, the registry and the eager cache."""
