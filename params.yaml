seed: 0
bins: 10
strategy: uniform
evaluation_bins: null
evaluation_strategy: null
calibration_rows: null
draws: 1000
standardise: true
dataset:
  kind: idx
  title: MNIST
  credit: MNIST is by Yann LeCun, Corinna Cortes and Christopher Burges (CC BY-SA
    3.0).
  positive:
  - 0
  - 2
  - 4
  - 6
  - 8
  negative: null
  folder: data/mnist
  mirrors:
  - https://ossci-datasets.s3.amazonaws.com/mnist/
  - https://storage.googleapis.com/cvdf-datasets/mnist/
  checksums:
    train-images-idx3-ubyte: ba891046e6505d7aadcbbe25680a0738ad16aec93bde7f9b65e87a2fc25776db
    train-labels-idx1-ubyte: 65a50cbbf4e906d70832878ad85ccda5333a97f0f4c3dd2ef09a8a9eef7101c5
    t10k-images-idx3-ubyte: 0fa7898d509279e482958e8ce81c8e77db3f2f8254e26661ceb7762c4d494ce7
    t10k-labels-idx1-ubyte: ff7bcfd416de33731a308c3f266cc351222c34898ecbeaf847f06e48f7ec33f2
balance:
  scope: all
  limit: null
split:
  strategy: random
  valid: 0.1
  calib: 0.1
  folds: null
shift:
  rotation: 0
  noise: 0
models:
  logistic_regression:
    title: Logistic regression
    colour: '#0072B2'
    library: sklearn
    standardise: true
    estimator:
      _target_: sklearn.linear_model.LogisticRegression
      C: 1.0
      max_iter: 100
  random_forest:
    title: Random forest
    colour: '#009E73'
    library: sklearn
    standardise: false
    estimator:
      _target_: sklearn.ensemble.RandomForestClassifier
      n_estimators: 100
      max_depth: null
  h2o_naive_bayes:
    title: H2O naive Bayes
    colour: '#D55E00'
    library: h2o
    standardise: true
    estimator:
      _target_: h2o.estimators.H2ONaiveBayesEstimator
      eps_sdev: 0
      compute_metrics: false
  h2o_deep_learning:
    title: H2O network
    colour: '#CC79A7'
    library: h2o
    standardise: false
    estimator:
      _target_: h2o.estimators.H2ODeepLearningEstimator
      hidden:
      - 200
      - 200
      epochs: 10
      reproducible: true
      stopping_rounds: 0
      classification_stop: -1
      overwrite_with_best_model: false
      score_each_iteration: true
      score_training_samples: 2000
      variable_importances: false
  keras_mlp:
    title: Keras network
    colour: '#E69F00'
    library: keras
    standardise: true
    estimator:
      _target_: keras.Sequential
      layers:
      - _target_: keras.layers.Dense
        units: 128
        activation: relu
      - _target_: keras.layers.Dropout
        rate: 0.25
      - _target_: keras.layers.Dense
        units: 128
        activation: relu
      - _target_: keras.layers.Dropout
        rate: 0.5
      - _target_: keras.layers.Dense
        units: 1
        activation: sigmoid
    compile:
      optimizer: adam
      loss: binary_crossentropy
    fit:
      batch_size: 128
      epochs: 10
calibrators:
  uncalibrated:
    method: uncalibrated
  binned_sigmoid:
    method: binned_sigmoid
  binned_isotonic:
    method: binned_isotonic
  platt:
    method: platt
  isotonic:
    method: isotonic
  temperature:
    method: temperature
  beta:
    method: beta
  quadratic:
    method: quadratic
  spline:
    method: spline
  centered_isotonic:
    method: centered_isotonic
  venn_abers:
    method: venn_abers
  histogram:
    method: histogram
  auto:
    method: auto
preset: study
study: mnist
