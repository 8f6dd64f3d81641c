# @package calibrators.beta
method: beta
