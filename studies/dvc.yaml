# Long side studies of the main pipeline's settings, which a plain `dvc repro` does not wait for:
#   dvc repro studies/dvc.yaml && dvc repro
# Their predictions are in git, so they train only after a change that could alter those.
stages:
  compose:
    foreach: &names [seeds, naive_bayes, rotation]
    do:
      wdir: ..
      cmd: python -m evenodds.stages side_compose --of ${item}
      always_changed: true
      outs:
        - studies/${item}/fingerprints.json: &in_git {cache: false, persist: true}

  train:
    foreach: *names
    do:
      wdir: ..
      cmd: python -m evenodds.stages side_train --of ${item}
      params:
        - studies/${item}/fingerprints.json: [train]
      outs:
        - studies/${item}/predictions: *in_git
        - studies/${item}/training.json: *in_git

  seeds:
    wdir: ..
    cmd: python -m evenodds.stages side_report --of seeds
    deps: [studies/seeds/predictions]
    params: [studies/seeds/fingerprints.json: [report]]
    outs:
      - reports/seeds.json: *in_git

  naive_bayes:
    wdir: ..
    cmd: python -m evenodds.stages side_report --of naive_bayes
    deps: [studies/naive_bayes/predictions]
    params: [studies/naive_bayes/fingerprints.json: [report]]
    outs:
      - reports/naive_bayes.json: *in_git

  rotation:
    wdir: ..
    cmd: python -m evenodds.stages side_report --of rotation
    deps: [studies/rotation/predictions]
    params: [studies/rotation/fingerprints.json: [report]]
    outs:
      - reports/rotation.json: *in_git
