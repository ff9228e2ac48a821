"""Engines for collections of graphs. No graph's result depends on the others'."""
