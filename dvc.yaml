stages:
  # Checks the settings and hashes what DVC cannot watch: the installed code and your folders.
  fingerprint:
    cmd: tongueseg stage fingerprint
    always_changed: true
    outs:
      - .tongueseg/fingerprints/prepare: {cache: false}
      - .tongueseg/fingerprints/split: {cache: false}
      - .tongueseg/fingerprints/pretrain: {cache: false}
      - .tongueseg/fingerprints/finetune: {cache: false}
      - .tongueseg/fingerprints/evaluate: {cache: false}
      - .tongueseg/fingerprints/export: {cache: false}
      - .tongueseg/fingerprints/register: {cache: false}

  prepare:
    cmd: tongueseg stage prepare
    params: [data]
    deps: [.tongueseg/fingerprints/prepare]
    outs: [outputs/dataset]

  split:
    cmd: tongueseg stage split
    params: [split]
    deps: [.tongueseg/fingerprints/split, outputs/dataset]
    outs:
      - outputs/splits.csv: {persist: true}  # remembers who is held out

  pretrain:
    cmd: tongueseg stage pretrain
    params: [network, training, pretrain]
    deps: [.tongueseg/fingerprints/pretrain, outputs/dataset, outputs/splits.csv]
    outs:
      - outputs/pretrain: {persist: true}  # an interrupted run carries on

  finetune:
    cmd: tongueseg stage finetune
    params: [network, training, finetune]
    deps: [.tongueseg/fingerprints/finetune, outputs/dataset, outputs/splits.csv, outputs/pretrain]
    outs:
      - outputs/finetune: {persist: true}

  evaluate:
    cmd: tongueseg stage evaluate
    deps:
      - .tongueseg/fingerprints/evaluate
      - outputs/dataset
      - outputs/splits.csv
      - outputs/pretrain
      - outputs/finetune
    outs: [outputs/evaluation]
    metrics: [outputs/metrics.json]

  export:
    cmd: tongueseg stage export
    deps: [.tongueseg/fingerprints/export, outputs/dataset, outputs/evaluation]
    outs: [outputs/model.onnx, outputs/report.html]
    metrics: [outputs/latency.json]

  register:
    cmd: tongueseg stage register
    deps:
      - .tongueseg/fingerprints/register
      - outputs/dataset
      - outputs/splits.csv
      - outputs/evaluation
      - outputs/model.onnx
      - outputs/latency.json
    outs:
      - outputs/registered.json: {cache: false}  # a cached copy would skip the registry

plots:
  - Learning curves:
      x: step
      y:
        outputs/evaluation/mean-curves.csv: [loss, validation_loss]
  - IoU by tongue size:
      template: scatter
      x: tongue_share
      y:
        outputs/evaluation/photos.csv: iou
