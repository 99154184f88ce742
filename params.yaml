# `dvc repro` reruns the stages that a change here affects. docs/settings.md has every setting.

data:
  sources: []             # your photo folders or s3:// prefixes; empty runs the demo
  tongue_labels: []       # label names that mean the tongue, besides the usual ones
  skip_bad: false         # true leaves out bad files, and records them, rather than stopping

split:
  folds: 5                # 0 trains only the final model
  holdout: 0.15           # share of the photos that no model sees
  subject_pattern: null   # finds the patient in a file name, such as '^(P\d+)_'

network:
  name: cascade           # cascade, compact, pool-unet or tife
  size: 160               # the network sees size x size pixels
  crop: true              # find the tongue first, then segment a close-up

training:
  seed: 0
  start_from: null        # an earlier model: an ONNX file or models:/tongue-segmenter@champion
  batch: 8
  final_factor: 5         # the final model trains this many times as long as a fold

pretrain:
  schedule: 1400 steps    # or epochs
  learning_rate: 0.007

finetune:
  objective: teacher      # teacher, mask-learning or labels-only
  schedule: 300 steps     # 0 steps skips fine-tuning
  learning_rate: 0.003

promote:                  # what `tongueseg promote` asks of a candidate
  min_iou: 0.95
  max_latency_ms: 50
  margin: 0.005           # IoU that it may lose to the champion, at 95% confidence

demo:                     # used only while data.sources is empty
  photos: 80
  max_steps: 80
