"""Estimators of mutual information, in bits: binned, Parzen and nearest-neighbour."""
