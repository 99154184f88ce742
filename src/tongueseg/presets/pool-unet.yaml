# The Pool-Unet paper's system. docs/pool-unet.md says which values the paper leaves open.
network.name: pool-unet
network.size: 512
network.crop: false
training.batch: 8
training.final_factor: 1
training.optimizer: adamw
training.weight_decay: 1.0e-7
training.augmentation: none
training.l1: true
training.p_max: 0.3
pretrain.schedule: 250 epochs
pretrain.learning_rate: 1.0e-4
finetune.objective: mask-learning
finetune.schedule: 50 epochs
finetune.learning_rate: 1.0e-4
finetune.alpha: 0.4
finetune.beta: 0.4
