"""The study of Chaini et al. (2024)."""
