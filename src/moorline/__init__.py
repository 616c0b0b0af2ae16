"""Moorline keeps Kubernetes Services the way they were declared."""
