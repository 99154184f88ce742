# The ablations of the TIFE paper, table III. To try its pretraining, add a variant that sets
# training.start_from.
preset: tife
seeds: 3
variants:
  paper: {}
  output stride 16: {network.output_stride: 16}
  no context module: {network.context: false}
  no decoder: {network.decoder: false}
  block 1 only: {network.fused_blocks: [1]}
  batch norm: {network.norm: batch}
  ReLU: {network.activation: relu}
  Dice and cross-entropy: {training.loss: dice-ce}
  no augmentation: {training.augmentation: none}
  test-time mirroring: {network.mirror: true}
  compact network: {network.name: compact}
