# Each stage lists the code that it imports (a test keeps the lists complete) and the settings that
# it reads. fingerprints.json stands for what DVC cannot see: installed versions and source data.
# Its `trained.MODEL` covers that model's settings too.
stages:
  compose:
    cmd: python src/stage.py compose
    always_changed: true
    outs:
      # Tracked in git, and not deleted before the stage runs, in case it fails.
      - params.yaml: &tracked {cache: false, persist: true}
      - fingerprints.json: *tracked

  fetch:
    cmd: python src/stage.py fetch
    deps:
      - requirements.txt
      - src/stage.py
      - src/evenodds/__init__.py
      - src/evenodds/_errors.py
      - src/evenodds/_exits.py
      - src/evenodds/_files.py
      - src/evenodds/_labels.py
      - src/evenodds/datasets
      - src/evenodds/stages/__init__.py
      - src/evenodds/stages/__main__.py
      - src/evenodds/stages/fetch.py
      - src/evenodds/workspace
    params:
      - dataset
      - fingerprints.json: [packages, source]
    outs:
      - data/dataset.parquet

  balance:
    cmd: python src/stage.py balance
    deps:
      - data/dataset.parquet
      - requirements.txt
      - src/stage.py
      - src/evenodds/__init__.py
      - src/evenodds/_errors.py
      - src/evenodds/_exits.py
      - src/evenodds/_files.py
      - src/evenodds/datasets/__init__.py
      - src/evenodds/datasets/balancing.py
      - src/evenodds/datasets/features.py
      - src/evenodds/datasets/settings.py
      - src/evenodds/stages/__init__.py
      - src/evenodds/stages/__main__.py
      - src/evenodds/stages/balance.py
      - src/evenodds/workspace
    params:
      - balance
      - seed
      - fingerprints.json: [packages]
    outs:
      - data/balanced.parquet

  split:
    cmd: python src/stage.py split
    deps:
      - data/dataset.parquet
      - data/balanced.parquet
      - requirements.txt
      - src/stage.py
      - src/evenodds/__init__.py
      - src/evenodds/_errors.py
      - src/evenodds/_exits.py
      - src/evenodds/_files.py
      - src/evenodds/datasets/__init__.py
      - src/evenodds/datasets/balancing.py
      - src/evenodds/datasets/features.py
      - src/evenodds/datasets/settings.py
      - src/evenodds/datasets/splitting.py
      - src/evenodds/models/__init__.py
      - src/evenodds/models/_adapter.py
      - src/evenodds/models/_rows.py
      - src/evenodds/stages/__init__.py
      - src/evenodds/stages/__main__.py
      - src/evenodds/stages/split.py
      - src/evenodds/workspace
    params:
      - balance
      - split
      - seed
      - fingerprints.json: [packages]
    outs:
      - data/split.parquet

  train:
    foreach: ${models}
    do:
      cmd: python src/stage.py train ${key}
      deps:
        - data/dataset.parquet
        - data/split.parquet
        - requirements.txt
        - src/stage.py
        - src/evenodds/__init__.py
        - src/evenodds/_errors.py
        - src/evenodds/_exits.py
        - src/evenodds/_files.py
        - src/evenodds/_processes.py
        - src/evenodds/_progress.py
        - src/evenodds/datasets/__init__.py
        - src/evenodds/datasets/features.py
        - src/evenodds/datasets/settings.py
        - src/evenodds/models/_${item.library}
        - src/evenodds/models/__init__.py
        - src/evenodds/models/_adapter.py
        - src/evenodds/stages/__init__.py
        - src/evenodds/stages/__main__.py
        - src/evenodds/stages/train.py
        - src/evenodds/training
        - src/evenodds/workspace
      params:
        - seed
        - fingerprints.json: [packages, "trained.${key}"]
      outs:
        - data/models/${key}
        - data/predictions/${key}.parquet

  calibrate:
    cmd: python src/stage.py calibrate
    deps:
      - data/predictions
      - requirements.txt
      - src/stage.py
      - src/evenodds/__init__.py
      - src/evenodds/_errors.py
      - src/evenodds/_exits.py
      - src/evenodds/_files.py
      - src/evenodds/_labels.py
      - src/evenodds/analysis/__init__.py
      - src/evenodds/analysis/calibrating.py
      - src/evenodds/calibration
      - src/evenodds/datasets/__init__.py
      - src/evenodds/datasets/settings.py
      - src/evenodds/stages/__init__.py
      - src/evenodds/stages/__main__.py
      - src/evenodds/stages/calibrate.py
      - src/evenodds/training/__init__.py
      - src/evenodds/training/outputs.py
      - src/evenodds/workspace
    params:
      - models
      - calibrators
      - bins
      - strategy
      - calibration_rows
      - seed
      - fingerprints.json: [packages]
    outs:
      - data/calibrated

  evaluate:
    cmd: python src/stage.py evaluate
    deps:
      - data/calibrated
      - data/split.parquet
      - requirements.txt
      - src/stage.py
      - src/evenodds/__init__.py
      - src/evenodds/_errors.py
      - src/evenodds/_exits.py
      - src/evenodds/_files.py
      - src/evenodds/_labels.py
      - src/evenodds/_processes.py
      - src/evenodds/_progress.py
      - src/evenodds/analysis/__init__.py
      - src/evenodds/analysis/calibrating.py
      - src/evenodds/analysis/evaluating.py
      - src/evenodds/analysis/parallel.py
      - src/evenodds/analysis/results.py
      - src/evenodds/calibration
      - src/evenodds/datasets/__init__.py
      - src/evenodds/datasets/settings.py
      - src/evenodds/metrics
      - src/evenodds/stages/__init__.py
      - src/evenodds/stages/__main__.py
      - src/evenodds/stages/evaluate.py
      - src/evenodds/training/__init__.py
      - src/evenodds/training/outputs.py
      - src/evenodds/workspace
    params:
      - models
      - bins
      - strategy
      - draws
      - reports
      - fingerprints.json: [packages]
    outs:
      - ${reports}/evaluation.json: *tracked
      - ${reports}/draws.parquet: *tracked
    metrics:
      - ${reports}/metrics.json: *tracked

  explore:
    cmd: python src/stage.py explore
    deps:
      - data/predictions
      - requirements.txt
      - src/stage.py
      - src/evenodds/__init__.py
      - src/evenodds/_errors.py
      - src/evenodds/_exits.py
      - src/evenodds/_files.py
      - src/evenodds/_labels.py
      - src/evenodds/_processes.py
      - src/evenodds/_progress.py
      - src/evenodds/analysis/__init__.py
      - src/evenodds/analysis/calibrating.py
      - src/evenodds/analysis/exploring.py
      - src/evenodds/analysis/parallel.py
      - src/evenodds/analysis/results.py
      - src/evenodds/calibration
      - src/evenodds/datasets/__init__.py
      - src/evenodds/datasets/settings.py
      - src/evenodds/metrics
      - src/evenodds/stages/__init__.py
      - src/evenodds/stages/__main__.py
      - src/evenodds/stages/explore.py
      - src/evenodds/training/__init__.py
      - src/evenodds/training/outputs.py
      - src/evenodds/workspace
    params:
      - models
      - reports
      - fingerprints.json: [packages]
    outs:
      - ${reports}/explorations.json: *tracked

  figures:
    cmd: python src/stage.py figures
    deps:
      - data/dataset.parquet
      - data/calibrated
      - ${reports}/metrics.json
      - ${reports}/evaluation.json
      - ${reports}/explorations.json
      - requirements.txt
      - src/stage.py
      - src/evenodds/__init__.py
      - src/evenodds/_errors.py
      - src/evenodds/_exits.py
      - src/evenodds/_files.py
      - src/evenodds/_labels.py
      - src/evenodds/_processes.py
      - src/evenodds/_progress.py
      - src/evenodds/analysis/__init__.py
      - src/evenodds/analysis/parallel.py
      - src/evenodds/analysis/results.py
      - src/evenodds/calibration
      - src/evenodds/datasets/__init__.py
      - src/evenodds/datasets/features.py
      - src/evenodds/datasets/settings.py
      - src/evenodds/metrics
      - src/evenodds/reporting
      - src/evenodds/stages/__init__.py
      - src/evenodds/stages/__main__.py
      - src/evenodds/stages/figures.py
      - src/evenodds/training/__init__.py
      - src/evenodds/training/outputs.py
      - src/evenodds/workspace
    params:
      - dataset
      - calibrators
      - reports
      - fingerprints.json: [packages]
    plots:
      - ${reports}/figures: *tracked

  report:
    cmd: python src/stage.py report
    deps:
      - params.yaml
      - fingerprints.json
      - data/dataset.parquet
      - ${reports}/metrics.json
      - ${reports}/evaluation.json
      - ${reports}/draws.parquet
      - ${reports}/explorations.json
      - ${reports}/figures
      - requirements.txt
      - src/stage.py
      - src/evenodds/__init__.py
      - src/evenodds/_errors.py
      - src/evenodds/_exits.py
      - src/evenodds/_files.py
      - src/evenodds/_labels.py
      - src/evenodds/_progress.py
      - src/evenodds/analysis
      - src/evenodds/calibration
      - src/evenodds/datasets
      - src/evenodds/metrics
      - src/evenodds/models
      - src/evenodds/paper
      - src/evenodds/reporting
      - src/evenodds/stages
      - src/evenodds/training
      - src/evenodds/workspace
    outs:
      - ${reports}/report.html: *tracked
      - ${reports}/README.md: *tracked
      - ${reports}/claims.json: *tracked
      - ${reports}/provenance.json: *tracked
