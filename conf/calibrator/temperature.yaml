# @package calibrators.temperature
method: temperature
