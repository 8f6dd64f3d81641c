# @package calibrators.uncalibrated
method: uncalibrated
