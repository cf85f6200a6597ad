"""Statistics, similarity, Eq. 2 and corpus keywords."""
