# @package calibrators.binned_isotonic
method: binned_isotonic
