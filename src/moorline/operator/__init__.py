"""The controllers, and what it takes to run them."""
