# @package calibrators.isotonic
method: isotonic
