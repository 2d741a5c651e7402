"""The classifier whose distances are learned."""
