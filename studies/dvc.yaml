# Long side studies of the main pipeline's settings, which a plain `dvc repro` does not wait for:
#   dvc repro studies/dvc.yaml && dvc repro
# Their predictions are in git, so they train only after a change that could alter those.
stages:
  compose: # keys.json is for the stages that train, and fingerprints.json for those that follow
    wdir: ..
    cmd: python -m evenodds.stages side_compose
    always_changed: true
    outs:
      - studies/keys.json: &in_git {cache: false, persist: true}

  train_seeds:
    wdir: ..
    cmd: python -m evenodds.stages side_train --of seeds
    params: [studies/keys.json: [seeds]]
    outs:
      - studies/seeds/predictions: *in_git
      - studies/seeds/training.json: *in_git

  seeds:
    wdir: ..
    cmd: python -m evenodds.stages side_report --of seeds
    deps: [studies/seeds/predictions]
    params: [studies/fingerprints.json: [seeds]]
    outs:
      - reports/seeds.json: *in_git

  train_bayes:
    wdir: ..
    cmd: python -m evenodds.stages side_train --of naive_bayes
    params: [studies/keys.json: [naive_bayes]]
    outs:
      - studies/naive_bayes/predictions: *in_git
      - studies/naive_bayes/training.json: *in_git

  naive_bayes:
    wdir: ..
    cmd: python -m evenodds.stages side_report --of naive_bayes
    deps: [studies/naive_bayes/predictions]
    params: [studies/fingerprints.json: [naive_bayes]]
    outs:
      - reports/naive_bayes.json: *in_git

  # A third branch from `compose` would make `dvc dag` wider than a terminal.
  compose_rotation:
    wdir: ..
    cmd: python -m evenodds.stages side_compose --of rotation
    always_changed: true
    outs:
      - studies/rotation/keys.json: *in_git

  train_rotation:
    wdir: ..
    cmd: python -m evenodds.stages side_train --of rotation
    params: [studies/rotation/keys.json: [rotation]]
    outs:
      - studies/rotation/predictions: *in_git
      - studies/rotation/training.json: *in_git

  rotation:
    wdir: ..
    cmd: python -m evenodds.stages side_report --of rotation
    deps: [studies/rotation/predictions]
    params: [studies/fingerprints.json: [rotation]]
    outs:
      - reports/rotation.json: *in_git
