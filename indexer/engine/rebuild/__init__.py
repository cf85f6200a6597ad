"""Rebuilds: new statistics, corpus keywords, facets and summaries."""
