# @package _global_
dataset:
  kind: idx
  title: MNIST
  credit: MNIST is by Yann LeCun, Corinna Cortes and Christopher Burges (CC BY-SA 3.0).
  positive: [0, 2, 4, 6, 8]
  negative: null # null is every other digit; for 3 against 8, set positive: [3] and negative: [8]
  folder: data/mnist # tried before the mirrors
  mirrors:
    - https://ossci-datasets.s3.amazonaws.com/mnist/
    - https://storage.googleapis.com/cvdf-datasets/mnist/
  checksums: # SHA-256 of the decompressed bytes
    train-images-idx3-ubyte: ba891046e6505d7aadcbbe25680a0738ad16aec93bde7f9b65e87a2fc25776db
    train-labels-idx1-ubyte: 65a50cbbf4e906d70832878ad85ccda5333a97f0f4c3dd2ef09a8a9eef7101c5
    t10k-images-idx3-ubyte: 0fa7898d509279e482958e8ce81c8e77db3f2f8254e26661ceb7762c4d494ce7
    t10k-labels-idx1-ubyte: ff7bcfd416de33731a308c3f266cc351222c34898ecbeaf847f06e48f7ec33f2

balance:
  scope: all # as the study does; `train` and `none` keep the natural rate in held-out rows
  limit: null # use at most this many rows

split:
  strategy: random
  valid: 0.1
  calib: 0.1
  folds: null

shift: # of the validation images only
  rotation: 0 # degrees anticlockwise
  noise: 0 # the standard deviation of noise on each pixel, where 1 is black to white
