"""The networks. Each maps N x 3 x H x W pixels to N x 1 x H x W tongue logits."""
