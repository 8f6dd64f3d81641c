# The preset fast, with files of its own: `make reproduce experiment=fast`.
stages:
  compose:
    wdir: ../..
    cmd: python -m evenodds.stages compose --of fast
    always_changed: true
    outs:
      - studies/fast/params.yaml: &in_git {cache: false, persist: true}
      - studies/fast/fingerprints.json: *in_git

  train:
    wdir: ../..
    cmd: python -m evenodds.stages train --of fast
    params: [studies/fast/fingerprints.json: [train]]
    outs:
      - studies/fast/models: {cache: false, persist: true} # not in git, so that a clone trains
      - studies/fast/predictions: *in_git
      - studies/fast/training.json: *in_git

  report:
    wdir: ../..
    cmd: python -m evenodds.stages calibrate evaluate explore figures report --of fast
    deps: [studies/fast/predictions, studies/fast/fingerprints.json]
    outs:
      - reports/fast: *in_git
