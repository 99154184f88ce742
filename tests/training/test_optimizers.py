import pytest
import torch

from tongueseg.training.optimizers import Muon


@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
def test_muon_steps_along_the_gradient_with_even_singular_values(layout):
    torch.manual_seed(0)
    shapes = [(8, 4, 3, 3), (8, 16, 1, 1), (32, 8, 1, 1), (24, 1, 3, 3), (1, 8, 1, 1)]
    kernels = [torch.zeros(shape).to(memory_format=layout) for shape in shapes]
    for kernel in kernels:
        kernel.grad = torch.randn(kernel.shape) * torch.logspace(-1, 0, len(kernel)).view(
            -1, 1, 1, 1
        )
    optimizer = Muon(kernels, weight_decay=0, dtype=torch.float32)
    optimizer.param_groups[0]["lr"] = 1
    optimizer.step()
    for kernel in kernels:
        left, _, right = torch.linalg.svd(kernel.grad.flatten(1), full_matrices=False)
        step = -kernel.flatten(1) / (0.2 * max(kernel.flatten(1).shape) ** 0.5)
        identity = torch.eye(len(right))
        torch.testing.assert_close(left.T @ step @ right.T, identity, atol=0.35, rtol=0)


def test_muon_stays_bounded_on_gradients_of_low_rank_or_none():
    torch.manual_seed(0)
    kernels = [torch.zeros(96, 864), torch.zeros(96, 864)]
    kernels[0].grad = torch.randn(96, 1) @ torch.randn(1, 864)
    kernels[1].grad = torch.zeros(96, 864)
    optimizer = Muon(kernels, weight_decay=0, dtype=torch.float32)
    optimizer.param_groups[0]["lr"] = 1 / (0.2 * 864**0.5)
    optimizer.step()
    assert 0.6 < torch.linalg.matrix_norm(kernels[0], 2) < 1.3
    assert not kernels[1].any()
