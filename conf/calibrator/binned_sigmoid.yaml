# @package calibrators.binned_sigmoid
method: binned_sigmoid
