"""Each command's name, summary and arguments. These modules import nothing slow."""
