"""AdamW as the papers' optimiser, and Muon, which needs far fewer steps on these networks."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.optim import AdamW, Optimizer

from tongueseg.training.settings import TrainingSettings

MOMENTUM = 0.9


def learning_rate_factor(step: int, steps: int) -> float:
    """Up in the first 3% of the steps, then straight down to zero."""
    return min((step + 1) / (0.03 * steps + 1), 1 - step / steps)


def orthogonalise(matrices: Tensor) -> Tensor:
    """Push all singular values toward 1 (Newton-Schulz, with Keller Jordan's coefficients)."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalise(matrices.mT).mT
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(5):
        gram = matrices @ matrices.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        matrices = torch.baddbmm(matrices, polynomial, matrices, beta=3.4445)
    return matrices


class Muon(Optimizer):
    """Momentum whose update is orthogonalised. torch's own takes no convolution kernels."""

    def __init__(self, kernels: Iterable[Tensor], weight_decay: float, dtype: torch.dtype) -> None:
        super().__init__(kernels, {"lr": 0.0, "weight_decay": weight_decay})
        self.dtype = dtype

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        # Small products cost mostly their call, so kernels of one shape go together.
        by_shape: dict[torch.Size, list[Tensor]] = {}
        for kernel in group["params"]:
            by_shape.setdefault(kernel.shape, []).append(kernel)
        for kernels in by_shape.values():
            matrices = orthogonalise(torch.stack([self.update(kernel) for kernel in kernels]))
            # This scale gives updates the size of AdamW's, so one learning rate serves both.
            scale = 0.2 * max(matrices.shape[1:]) ** 0.5
            for kernel, matrix in zip(kernels, matrices, strict=True):
                kernel.mul_(1 - group["lr"] * group["weight_decay"])
                kernel.add_(matrix.reshape(kernel.shape), alpha=-group["lr"] * scale)

    def update(self, kernel: Tensor) -> Tensor:
        """Nesterov's, as a matrix."""
        assert kernel.grad is not None
        momentum = self.state[kernel].setdefault("momentum", torch.zeros_like(kernel))
        update = kernel.grad.lerp(momentum.lerp_(kernel.grad, 1 - MOMENTUM), MOMENTUM)
        return update.flatten(1).to(self.dtype)


def build_optimizers(
    network: nn.Module, settings: TrainingSettings, bfloat16: bool
) -> list[Optimizer]:
    kernels = [parameter for parameter in network.parameters() if parameter.ndim > 1]
    scalars = [parameter for parameter in network.parameters() if parameter.ndim <= 1]
    dtype = torch.bfloat16 if bfloat16 else torch.float32
    return [
        Muon(kernels, settings.weight_decay, dtype)
        if settings.optimizer == "muon"
        else AdamW(kernels, betas=(MOMENTUM, 0.999), weight_decay=settings.weight_decay),
        AdamW(scalars, betas=(MOMENTUM, 0.999), weight_decay=0, fused=True),
    ]
