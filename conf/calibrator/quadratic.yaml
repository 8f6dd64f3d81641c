# @package calibrators.quadratic
method: quadratic
