"""Finding the documents nearest to the one that is being tagged."""
