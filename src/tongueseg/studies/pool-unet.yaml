# The experiments of the Pool-Unet paper, sections 3.4 to 3.6.
preset: pool-unet
seeds: 3
variants:
  paper: {}
  l1 only: {finetune.objective: labels-only}
  l2 only: {training.l1: false}
  neither l1 nor l2: {training.l1: false, finetune.objective: labels-only}
  L2 distance: {training.distance: L2}
  p_max 0.1: {training.p_max: 0.1}
  0 skips: {network.skips: 0}
  1 skip: {network.skips: 1}
  2 skips: {network.skips: 2}
  wider: {network.widths: [96, 192, 384, 768]}
  bottleneck 0: {network.bottleneck: 0}
  bottleneck 1: {network.bottleneck: 1}
  bottleneck 3: {network.bottleneck: 3}
  alpha 0.1: {finetune.alpha: 0.1}
  alpha 0.9: {finetune.alpha: 0.9}
  beta 0.1: {finetune.beta: 0.1}
  beta 0.9: {finetune.beta: 0.9}
  tife network: {network.name: tife}
  compact network: {network.name: compact}
