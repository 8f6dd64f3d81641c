# @package calibrators.spline
method: spline
