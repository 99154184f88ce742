# The TIFE paper's system. docs/tife.md says which values the paper leaves open.
network.name: tife
network.size: 513
network.crop: false
network.output_stride: 8
training.batch: 8
training.final_factor: 1
training.optimizer: adamw
training.augmentation: tife
training.loss: focal
pretrain.schedule: 250 epochs
pretrain.learning_rate: 0.002
finetune.schedule: 0 steps
