"""From scans, arrays and images to the fields of the API's messages."""

from __future__ import annotations

from typing import Any, Iterator

import numpy as np

from .scan import Scan, affine_mm

_TYPES = {"i2": "TYPE_INT16", "u2": "TYPE_UINT16", "f4": "TYPE_FLOAT32"}


def start(scan: Scan) -> dict[str, Any]:
    contrast: dict[str, Any] = {"echo_time_ms": scan.echo_time_ms or 0}
    if scan.phase_encoding is not None:
        contrast.update(phase_encoding=list(map(float, scan.phase_encoding)), has_polarity=True)
    matrix = np.asarray(scan.affine, dtype=float)[:3].ravel().tolist()
    return {
        "grid": {"size": list(map(int, scan.shape)), "index_to_world": matrix},
        "repetition_time_s": float(scan.repetition_time_s),
        "contrast": contrast,
    }


def _stored(data: Any, scan: Scan) -> tuple[Any, float, float]:
    """Voxels, slope and intercept."""
    if not hasattr(data, "dataobj"):
        return np.asarray(data), 1, 0
    if not np.allclose(affine_mm(data), np.asarray(scan.affine)[:3], rtol=0, atol=1e-3):
        raise ValueError(
            "the image's affine is not the scan's. Reorient or resample it, or start a new run."
        )
    proxy = data.dataobj
    if type(proxy).__name__ == "ArrayProxy":  # Other formats' proxies scale in their own ways.
        return proxy.get_unscaled(), float(proxy.slope), float(proxy.inter)
    return np.asarray(proxy), 1, 0


def volumes(data: Any, scan: Scan) -> Iterator[dict[str, Any]]:
    """Of an array or a nibabel image, with three axes or four."""
    voxels, slope, intercept = _stored(data, scan)
    if voxels.shape[:3] != tuple(scan.shape) or voxels.ndim > 4:
        raise ValueError(
            f"the voxels' shape is {voxels.shape}, but the scan's is {tuple(scan.shape)}. Index "
            "them as [i, j, k] or [i, j, k, volume]."
        )
    if voxels.dtype.kind not in "iuf":
        raise ValueError(f"the voxels are of type {voxels.dtype}. Send magnitude images.")
    code = voxels.dtype.str[1:] if voxels.dtype.str[1:] in _TYPES else "f4"
    for volume in np.moveaxis(voxels.reshape(*scan.shape, -1), 3, 0):
        stored = volume.astype(f"<{code}", copy=False).tobytes("F")
        yield {"type": _TYPES[code], "voxels": stored, "slope": slope, "intercept": intercept}
