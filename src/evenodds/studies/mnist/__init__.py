"""The MNIST study."""
