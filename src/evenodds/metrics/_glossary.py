"""Every metric, and what it means."""

MEANINGS = {
    "accuracy": "share of rows called rightly at 0.5",
    "f1": "harmonic mean of precision and recall at 0.5",
    "auc": "chance that a positive outranks a negative",
    "brier": "mean squared error; lower is better",
    "log_loss": "mean surprise at the outcome; lower is better",
    "ece": "mean gap to the observed rate, over bins",
    "ece_debiased": "root-mean-square gap over bins, less its noise",
    "mce": "largest gap in a bin",
    "smooth_ece": "mean gap after kernel smoothing",
    "miscalibration": "Brier score that recalibration would remove",
    "discrimination": "Brier score that the ranking saves",
    "uncertainty": "Brier score of always saying the base rate",
    "slope": "1 is right; below 1, scores are too spread out",
    "intercept": "fitted with the slope; not a measure of level",
    "spiegelhalter_z": "Spiegelhalter's test statistic",
    "hosmer_lemeshow": "the Hosmer-Lemeshow statistic",
    "base_rate": "share of rows that are positive",
    "mean_probability": "mean of the probabilities",
    "calibration_in_the_large": "log-odds to add to fix the level; 0 is right",
    "observed_expected": "positives seen over those expected; 1 is right",
    "ici": "mean gap to the smooth curve",
    "e50": "median gap to the smooth curve",
    "e90": "90th percentile of that gap",
    "emax": "largest gap to the smooth curve",
}
METRICS = tuple(MEANINGS)

# For several classes. The top label is the class with a row's highest probability, its confidence.
CLASS_MEANINGS = {
    "accuracy": "share of rows whose top label is right",
    "mean_confidence": "mean probability of the top label; should equal accuracy",
    "log_loss": MEANINGS["log_loss"],
    "brier": "squared error, summed over classes; lower is better",
    "top_label_ece": "mean gap between confidence and accuracy, over bins",
    "top_label_smooth_ece": "that gap after kernel smoothing",
    "top_label_ici": "that gap by the smooth curve",
    "top_label_slope": "1 is right; below 1, confidence varies too much",
    "top_label_auc": "chance that a right top label is surer than a wrong one",
    "classwise_ece": "mean of each class's ece against the rest",
}
CLASS_METRICS = tuple(CLASS_MEANINGS)
