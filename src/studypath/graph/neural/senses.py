"""The video and audio encoders. Each takes clips of one length and gives a vector for each."""

import torch
from scipy.fft import dct
from torch import Tensor, nn

MEL_BANDS = 40
_CEPSTRA = 13


class VideoEncoder(nn.Module):
    """A gate mixes motion, from 3D convolutions, with appearance, from an LSTM over each frame's convolutions."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.motion = nn.Sequential(
            nn.Conv3d(3, 8, (3, 4, 4), (1, 4, 4), (1, 0, 0)), nn.ReLU(),
            nn.Conv3d(8, 16, 3, (1, 2, 2), 1), nn.ReLU(),
            nn.AdaptiveMaxPool3d((1, 2, 2)), nn.Flatten(), nn.Linear(64, width),
        )  # fmt: skip
        self.frame = nn.Sequential(
            nn.Conv2d(3, 8, 4, 4), nn.ReLU(),
            nn.Conv2d(8, 16, 3, 2, 1), nn.ReLU(),
            nn.AdaptiveMaxPool2d(2), nn.Flatten(),
        )  # fmt: skip
        self.appearance = nn.LSTM(64, width, batch_first=True)
        self.gate = nn.Linear(2 * width, 1)

    def forward(self, frames: Tensor) -> Tensor:
        pixels = frames.float() / 127.5 - 1
        motion = self.motion(pixels.transpose(1, 2))
        appearance = self.appearance(self.frame(pixels.flatten(0, 1)).unflatten(0, pixels.shape[:2]))[0][:, -1]
        share = self.gate(torch.cat([motion, appearance], 1)).sigmoid()
        return share * motion + (1 - share) * appearance


class AudioEncoder(nn.Module):
    """A convolutional recurrent network pooled by attention, plus the mean and spread of the MFCCs."""

    cosines: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.convolution = nn.Sequential(nn.Conv1d(MEL_BANDS, 32, 8, 8, 4), nn.ReLU())
        self.recurrence = nn.GRU(32, width, batch_first=True)
        self.attention = nn.Linear(width, 1)
        self.from_recurrence = nn.Linear(width, width)
        self.from_cepstra = nn.Linear(2 * _CEPSTRA, width)
        self.register_buffer("cosines", torch.tensor(dct(torch.eye(MEL_BANDS).numpy(), norm="ortho")[:, :_CEPSTRA]))

    def forward(self, sound: Tensor) -> Tensor:
        bands = sound.float()
        states = self.recurrence(self.convolution(bands.transpose(1, 2)).transpose(1, 2))[0]
        pooled = (self.attention(states).softmax(1) * states).sum(1)
        cepstra = torch.cat(torch.std_mean(bands @ self.cosines, 1, correction=0), 1)
        return self.from_recurrence(pooled).relu() + self.from_cepstra(cepstra).relu()
