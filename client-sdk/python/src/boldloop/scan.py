"""A run's geometry and timing."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Sequence

import numpy as np

_MILLIMETRES = {"meter": 1e3, "micron": 1e-3}
_SECONDS = {"sec": 1.0, "msec": 1e-3, "usec": 1e-6}


def _units(image: Any) -> Any:
    return getattr(image.header, "get_xyzt_units", lambda: ("mm", "unknown"))()


def affine_mm(image: Any) -> Any:
    """The top three rows of a nibabel image's affine."""
    header = image.header
    if hasattr(header, "get_sform") and not (header["sform_code"] or header["qform_code"]):
        raise ValueError(
            "the image has neither an sform nor a qform, so left and right are unknown. Convert it "
            "again from the scanner's files."
        )
    affine = header.get_best_affine() if image.affine is None else image.affine
    return np.asarray(affine)[:3] * _MILLIMETRES.get(_units(image)[0], 1)


@dataclass(frozen=True, eq=False)
class Scan:
    #: Voxels along i, j and k.
    shape: Sequence[int]
    #: From [i, j, k, 1] to RAS millimetres, as in nibabel: an array of 4x4 or 3x4.
    affine: Any
    repetition_time_s: float
    echo_time_ms: float | None = None
    #: In RAS, such as (0, -1, 0) for A to P.
    phase_encoding: Sequence[float] | None = None

    def __post_init__(self) -> None:
        if len(self.shape) != 3 or np.shape(self.affine) not in ((3, 4), (4, 4)):
            raise ValueError(
                f"the shape is {self.shape} and the affine is {np.shape(self.affine)}, but a scan "
                "has three axes and an affine of 4x4."
            )

    @classmethod
    def of(cls, image: Any, repetition_time_s: float | None = None) -> Scan:
        """Of a nibabel image. The TR is the header's only if that states its unit."""
        if repetition_time_s is None:
            unit = _units(image)[1]
            if len(image.shape) < 4 or unit not in _SECONDS:
                raise ValueError("the image has no TR with a unit of time. Give repetition_time_s.")
            # NIfTI-1 holds a float; rounding gives back the 0.8 that was meant.
            repetition_time_s = round(float(image.header.get_zooms()[3]) * _SECONDS[unit], 6)
        return cls(tuple(image.shape[:3]), affine_mm(image), repetition_time_s)
