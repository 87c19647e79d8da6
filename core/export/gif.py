"""Writing a GIF a frame at a time, so that memory does not grow with its length.

Every frame has the one palette, and a colour always gets the same entry, so nothing flickers.
A frame holds only the pixels that changed.
"""

from collections.abc import Sequence
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image

from core.base.palette import COLOURS, INK

# Rows of 0xAABBGGRR: RGBA bytes, read as one number.
Frame = NDArray[np.uint32]
# The palette's last entry is no colour: it leaves a pixel as it was.
UNCHANGED = 255
COMMONEST = 80
_RGB = 0xFFFFFF


def _channels(colours: Any) -> Any:
    return (np.asarray(colours)[:, None] >> np.array([0, 8, 16]) & 255).astype(np.int32)


def palette_for(frames: Sequence[Frame]) -> Any:
    """The runs' colours and the commonest exactly, and a median cut of all the others."""
    colours, counts = np.unique(np.array(frames) & _RGB, return_counts=True)
    own = [list(bytes.fromhex(colour[1:])) for colour in (*COLOURS, INK, "#ffffff")]
    exact = np.vstack([own, _channels(colours[np.argsort(-counts)[:COMMONEST]])])
    # A colour that covers more counts for more, but not so that thin lines lose theirs.
    spread = _channels(np.repeat(colours, np.ceil(counts**0.3).astype(int))).astype(np.uint8)
    cut = Image.fromarray(spread[None]).quantize(UNCHANGED - len(exact)).getpalette()
    return np.vstack([exact, np.reshape(cut or [], (-1, 3))])[:UNCHANGED].astype(np.int32)


class GifWriter:
    def __init__(self, file: BinaryIO, palette: Any) -> None:
        self._file, self._palette = file, palette
        # The entry of each colour met so far.
        self._entries = np.full(_RGB + 1, UNCHANGED, np.uint8)
        self._shown: Frame | None = None
        # The last frame and its corner, held back until it is known how long it stays.
        self._held: tuple[Image.Image, tuple[int, int]] | None = None
        self._hundredths = 0

    def add(self, frame: Frame) -> None:
        changed = np.ones(frame.shape, bool) if self._shown is None else frame != self._shown
        if not changed.any():
            return
        rows, columns = (np.flatnonzero(changed.any(axis=axis)) for axis in (1, 0))
        entries = np.full(frame.shape, UNCHANGED, np.uint8)
        entries[changed] = self._entries_of(frame[changed] & _RGB)
        image = Image.fromarray(entries[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1])
        image.putpalette(self._palette.astype(np.uint8).tobytes().ljust(768, b"\0"))
        if self._shown is None:
            self._file.writelines(GifImagePlugin.getheader(image, info={"loop": 0})[0])
        self._write_held()
        self._shown, self._held = frame.copy(), (image, (int(columns[0]), int(rows[0])))

    def wait(self, hundredths: int) -> None:
        """The last frame stays for so much longer."""
        self._hundredths += hundredths

    def finish(self) -> None:
        self._write_held()
        self._file.write(b";")

    def _write_held(self) -> None:
        if self._held:
            options: Any = {
                "duration": 10 * self._hundredths,
                "transparency": UNCHANGED,
                "disposal": 1,
            }
            self._file.writelines(GifImagePlugin.getdata(*self._held, **options))
        self._held, self._hundredths = None, 0

    def _entries_of(self, colours: Any) -> Any:
        new = np.unique(colours[self._entries[colours] == UNCHANGED])
        for part in np.array_split(new, 1 + len(new) // 4096):
            gaps = (self._palette**2).sum(axis=1) - 2 * _channels(part) @ self._palette.T
            self._entries[part] = gaps.argmin(axis=1)
        return self._entries[colours]
