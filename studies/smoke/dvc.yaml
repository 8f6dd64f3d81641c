# The preset smoke, with files of its own: `make reproduce experiment=smoke`.
stages:
  compose:
    wdir: ../..
    cmd: python -m evenodds.stages compose --of smoke
    always_changed: true
    outs:
      - studies/smoke/params.yaml: &in_git {cache: false, persist: true}
      - studies/smoke/fingerprints.json: *in_git

  train:
    wdir: ../..
    cmd: python -m evenodds.stages train --of smoke
    params: [studies/smoke/fingerprints.json: [train]]
    outs:
      - studies/smoke/models: {cache: false, persist: true} # not in git, so that a clone trains
      - studies/smoke/predictions: *in_git
      - studies/smoke/training.json: *in_git

  report:
    wdir: ../..
    cmd: python -m evenodds.stages calibrate evaluate explore figures report --of smoke
    deps: [studies/smoke/predictions, studies/smoke/fingerprints.json]
    outs:
      - reports/smoke: *in_git
