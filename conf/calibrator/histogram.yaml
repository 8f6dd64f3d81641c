# @package calibrators.histogram
method: histogram
