# The preset synthetic, with files of its own: `make reproduce experiment=synthetic`.
stages:
  compose:
    wdir: ../..
    cmd: python -m evenodds.stages compose --of synthetic
    always_changed: true
    outs:
      - studies/synthetic/params.yaml: &in_git {cache: false, persist: true}
      - studies/synthetic/fingerprints.json: *in_git

  train:
    wdir: ../..
    cmd: python -m evenodds.stages train --of synthetic
    params: [studies/synthetic/fingerprints.json: [train]]
    outs:
      - studies/synthetic/models: {cache: false, persist: true} # not in git, so that a clone trains
      - studies/synthetic/predictions: *in_git
      - studies/synthetic/training.json: *in_git

  report:
    wdir: ../..
    cmd: python -m evenodds.stages calibrate evaluate explore figures report --of synthetic
    deps: [studies/synthetic/predictions, studies/synthetic/fingerprints.json]
    outs:
      - reports/synthetic: *in_git
