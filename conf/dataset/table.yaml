# @package _global_
dataset:
  kind: table
  title: your table
  path: data/example.csv # CSV, TSV, JSON Lines, Parquet (or a folder of its parts) or xlsx
  label: outcome
  positive: null # a label, or a list of them; not needed for 0/1, -1/1, true/false or yes/no
  drop: [] # columns that are not features, such as ids
  categorical: [] # columns of numbers that are really codes; text is categorical by itself
  accept: [] # columns that may stay although each alone gives the label away
  group: null # for a split by group: a column whose values must not straddle the parts
  time: null # for a split by time: a column of numbers or ISO dates
  sheet: null # of an xlsx file, if several have the label
  encoding: null # such as cp1252 or utf-16; null is UTF-8
  decimal: null # point or comma, if the file leaves open what 1.234 means
  quotes: null # whether " marks a quoted cell, if the file leaves that open

balance:
  scope: none # `train` evens the training rows; `all` also distorts the held-out base rate
  limit: null # use at most this many rows

split:
  strategy: stratified # or random, group, time
  valid: 0.2
  calib: 0.2
  folds: null # with calib: 0, calibrate on this many folds of the training rows
