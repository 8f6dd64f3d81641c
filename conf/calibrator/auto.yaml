# @package calibrators.auto
method: auto
