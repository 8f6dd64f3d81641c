# @package models.keras_mlp
title: Keras network
colour: "#E69F00"
library: keras
standardise: ${standardise}
estimator:
  _target_: keras.Sequential
  layers:
    - {_target_: keras.layers.Dense, units: 128, activation: relu}
    - {_target_: keras.layers.Dropout, rate: 0.25}
    - {_target_: keras.layers.Dense, units: 128, activation: relu}
    - {_target_: keras.layers.Dropout, rate: 0.5}
    - {_target_: keras.layers.Dense, units: 1, activation: sigmoid}
compile:
  optimizer: adam
  loss: binary_crossentropy
fit:
  batch_size: 128
  epochs: 10
