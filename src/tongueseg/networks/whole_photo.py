"""A network wrapped to take a photo of any size. This is what the ONNX file holds."""

from functools import reduce

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from tongueseg.networks.settings import Framing

CROP_MARGIN = 1.3  # the close-up's side over the tongue's
GRID = 32  # cells a side of the map on which the tongue is located
SECOND_LOOK = 64  # pixels a side at which a locator checks the close-up
DOUBTFUL_HAZE = 0.06  # a tongue's outline measures about 0.01, a look-alike's 0.04 to 0.09
LEAST_SHARE, MOST_SHARE = 0.02, 0.8  # of the close-up's middle, for crisp and for hazy outlines


def sample_window(photo: Tensor, box: Tensor, size: int, taps: int) -> Tensor:
    """The `box` of an HxWx3 photo as 1 x 3 x size x size, each cell a mean along its diagonal.

    Only the `taps` pixels of each cell are read, so 12 megapixels cost little more than one.
    """
    cells, colours = (torch.arange(count, device=photo.device) for count in (size, 3))
    window = []
    for tap in range(taps):
        steps = (cells + (tap + 0.5) / taps) / size
        columns = (box[0] + steps * (box[2] - box[0])).long()
        rows = (box[1] + steps * (box[3] - box[1])).long()
        # ONNX Runtime picks single bytes several times as fast as it picks a column of pixels.
        places = (colours[:, None] + 3 * photo.shape[1] * rows)[..., None] + 3 * columns
        window.append(photo.flatten().gather(0, places.flatten()).float())
    return reduce(torch.add, window).view(1, 3, size, size) * (1 / (255 * taps))


def strongest_blob(logits: Tensor) -> Tensor:
    """The probabilities, with all but the region around their peak set to zero."""
    smooth = functional.avg_pool2d(logits, 3, stride=1, padding=1, count_include_pad=False)
    probability = logits.sigmoid()
    likely = (probability >= probability.max() / 2).float()
    blob = (torch.arange(GRID * GRID, device=smooth.device) == smooth.argmax()).float()
    blob = blob.view_as(smooth)
    for _ in range(GRID // 3):
        blob = functional.max_pool2d(blob, 5, stride=1, padding=2) * likely
    return functional.max_pool2d(blob, 3, stride=1, padding=1) * probability


def box_around(blob: Tensor, frame: Tensor) -> Tensor:
    """Left, top, right and bottom of the close-up, in whole pixels inside `frame`."""
    profiles = torch.stack([blob.sum(dim=0), blob.sum(dim=1)]) + 1e-9
    profiles = profiles / profiles.sum(dim=1, keepdim=True)
    places = (torch.arange(GRID, device=blob.device) + 0.5) / GRID
    centre = (profiles * places).sum(dim=1)
    variance = (profiles * (places - centre[:, None]) ** 2).sum(dim=1)
    # An ellipse reaches two standard deviations from its centre.
    reach = (2 * CROP_MARGIN * variance.sqrt()).clamp(min=1 / GRID)
    near = ((centre - reach).clamp(min=0) * frame).floor()
    far = ((centre + reach).clamp(max=1) * frame).ceil()
    return torch.cat([near, far])


def unless_doubted(logits: Tensor, second_look: Tensor) -> Tensor:
    """Lower all logits below zero unless the locator finds enough tongue in the middle.

    A crisp outline vouches for an unfamiliar tongue, and a hazy one gives a look-alike away.
    """
    probability = logits.sigmoid()
    haze = (probability * (1 - probability)).sum() / (probability.sum() + 1e-6)
    enough = ((haze / DOUBTFUL_HAZE) ** 2).clamp(LEAST_SHARE, MOST_SHARE)
    rim = second_look.shape[-1] // 4
    share = second_look[..., rim:-rim, rim:-rim].sigmoid().mean()
    lowered = torch.minimum(logits, (share / enough / 2).logit(1e-6))
    return torch.where(share > enough, logits, lowered)


class WholePhoto(nn.Module):
    """Looks at the whole frame and, with `crop`, again at a close-up of what it found there."""

    def __init__(self, network: nn.Module, framing: Framing) -> None:
        super().__init__()
        self.network, self.framing = network, framing

    def forward(self, photo: Tensor) -> tuple[Tensor, Tensor]:
        """HxWx3 uint8 in; size x size logits and the box that they cover out."""
        size, locator_size = self.framing.size, self.framing.locator_size
        locate = self.network.get_submodule("locator") if locator_size else self.network
        frame = torch.tensor([photo.shape[1], photo.shape[0]], device=photo.device).float()
        box = torch.cat([torch.zeros_like(frame), frame])
        if self.framing.crop:
            overview = locate(sample_window(photo, box, locator_size or size, taps=1))
            coarse = functional.interpolate(overview, (GRID, GRID), mode="bilinear")
            box = box_around(strongest_blob(coarse)[0, 0], frame)
        window = sample_window(photo, box, size, taps=2)
        logits = self.network(window)
        if self.framing.mirror:
            logits = (logits + self.network(window.flip(3)).flip(3)) / 2
        if locator_size:
            logits = unless_doubted(logits, locate(sample_window(photo, box, SECOND_LOOK, taps=1)))
        return logits[0, 0], box.long()

    @torch.no_grad()
    def run(self, photo: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The same as the ONNX file's session, for `Segmenter`."""
        device = next(self.parameters()).device
        logits, box = self.eval()(torch.tensor(np.ascontiguousarray(photo), device=device))
        return logits.cpu().numpy(), box.cpu().numpy()
