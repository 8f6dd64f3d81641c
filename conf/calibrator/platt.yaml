# @package calibrators.platt
method: platt
