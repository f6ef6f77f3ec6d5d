"""Integer histograms of a node's rows. kernels/histogram.h describes their layout."""
