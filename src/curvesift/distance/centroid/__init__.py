"""The paper's nearest-centroid classifier."""
