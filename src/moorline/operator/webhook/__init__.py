"""The mutating admission webhook that holds the pins of overrides through other writers' writes."""
