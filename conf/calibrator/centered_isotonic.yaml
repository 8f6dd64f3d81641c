# @package calibrators.centered_isotonic
method: centered_isotonic
