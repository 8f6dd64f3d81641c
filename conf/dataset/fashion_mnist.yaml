# @package _global_
dataset:
  kind: idx
  title: Fashion-MNIST
  credit: Fashion-MNIST is by Han Xiao, Kashif Rasul and Roland Vollgraf, of Zalando (MIT licence).
  digit_names: [T-shirt, trouser, pullover, dress, coat, sandal, shirt, sneaker, bag, boot]
  positive: [6]
  negative: null # null is every other label
  folder: /usr/share/datasets/fashion-mnist # where Debian's dataset-fashion-mnist puts it
  mirrors:
    - https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/master/data/fashion/
  checksums: # SHA-256 of the decompressed bytes
    train-images-idx3-ubyte: c59f468a2f672dc815687fe0f83887768d799fd8a3f3276145d20f83aa44d888
    train-labels-idx1-ubyte: bad3541b69d912435c50bb6ba87bec294ff4f6a2e1246121d8633921760443d9
    t10k-images-idx3-ubyte: 5b4141f0afbad91edebe8549f8fcffe087ea10ca49f1dbef5c9a5cd8815ce37b
    t10k-labels-idx1-ubyte: 0402a96d92fd2663957122ceb108a494c5af83dab82d92729df917d7dec38c34

balance:
  scope: none
  limit: null

split:
  strategy: stratified
  valid: 0.1
  calib: 0.1
  folds: null

shift: # see mnist.yaml
  rotation: 0
  noise: 0
