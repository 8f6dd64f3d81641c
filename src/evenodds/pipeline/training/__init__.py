"""Models trained in processes of their own, and the store that keeps them."""
