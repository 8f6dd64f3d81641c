# `compose` runs first, and writes the two files that later stages take their params from.
# params.yaml is conf/ in one piece. fingerprints.json has a digest for each stage of what DVC
# cannot see: the code that the stage runs, and installed versions.
stages:
  compose:
    cmd: python -m evenodds.stages compose
    always_changed: true
    outs:
      # Kept in git, and not deleted before the stage runs, in case it fails.
      - overrides.yaml: &in_git {cache: false, persist: true}
      - data/source.json: *in_git

  fetch:
    cmd: python -m evenodds.stages fetch
    deps: [data/source.json] # the data set's settings, and a digest of its file and its reader
    outs: [data/dataset.parquet]

  balance:
    cmd: python -m evenodds.stages balance
    deps: [data/dataset.parquet]
    params: [balance, seed]
    outs: [data/balanced.parquet]

  split:
    cmd: python -m evenodds.stages split
    deps: [data/balanced.parquet]
    params: [split]
    outs: [data/split.parquet]

  train:
    cmd: python -m evenodds.stages train
    deps: [data/split.parquet]
    params: [fingerprints.json: [train]] # which covers the models' settings
    outs:
      - data/models: {persist: true}
      - data/predictions: *in_git
      - data/training.json: *in_git

  calibrate:
    cmd: python -m evenodds.stages calibrate
    deps: [data/predictions]
    params: [calibrators, bins, strategy, fingerprints.json: [calibrate]]
    outs: [data/calibrated]

  evaluate:
    cmd: python -m evenodds.stages evaluate
    deps: [data/calibrated]
    params: [models, calibrators, bins, strategy, draws, fingerprints.json: [evaluate]]
    outs:
      - reports/metrics.json: *in_git
      - reports/evaluation.json: *in_git
      - reports/draws.parquet: *in_git
      - reports/curves: *in_git
    metrics:
      - reports/summary.json: *in_git

  explore:
    cmd: python -m evenodds.stages explore
    deps: [data/predictions]
    params: [fingerprints.json: [explore]]
    outs:
      - reports/explorations.json: *in_git

  figures:
    cmd: python -m evenodds.stages figures
    deps: [reports/evaluation.json, reports/explorations.json]
    params: [dataset, fingerprints.json: [figures]]
    outs:
      - reports/figures: *in_git

  report:
    cmd: python -m evenodds.stages report
    deps: [reports/metrics.json, reports/draws.parquet, reports/figures]
    params: [fingerprints.json: [report]] # which covers every setting
    outs:
      - reports/report.html: *in_git
      - reports/README.md: *in_git
      - reports/claims.json: *in_git
      - reports/provenance.json: *in_git

plots:
  - reports/curves/reliability:
      template: simple
      x: predicted
      y: observed
  # The rest of that folder: the loss by epoch, if any model has epochs.
  - reports/curves:
      template: simple
      x: epoch
      y: loss
  - reports/figures
