"""A data set as one table, and the choice of its rows."""
