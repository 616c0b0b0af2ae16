"""The objects that install the operator."""
