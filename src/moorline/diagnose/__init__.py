"""Checks, fight detection and audit-log reading. Pure."""
