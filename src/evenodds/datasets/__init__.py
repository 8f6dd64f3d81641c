"""Fetch, read, balance and split data sets."""
