# Long side studies, which the default `dvc repro` does not wait for:
#   dvc repro studies/dvc.yaml && dvc repro
# Their models stay in the store, so after a change of analysis code they train nothing.
stages:
  seeds:
    wdir: ..
    cmd: python src/stage.py seeds
    deps: &code
      - requirements.txt
      - src
    params:
      - dataset
      - balance
      - split
      - models
      - calibrators
      - bins
      - strategy
      - calibration_rows
      - draws
      - fingerprints.json: [packages, source, trained]
    outs:
      - reports/seeds.json: &tracked {cache: false, persist: true}

  naive_bayes:
    wdir: ..
    cmd: python src/stage.py naive_bayes
    deps: *code
    params:
      - dataset
      - balance
      - split
      - models.h2o_naive_bayes
      - fingerprints.json: [packages, source]
    outs:
      - reports/naive_bayes.json: *tracked
