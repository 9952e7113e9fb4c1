"""Moves and regrids scans with nibabel and SciPy, independently of the program."""

import nibabel as nib
import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation


def load(path):
    image = nib.load(path)
    return np.asarray(image.dataobj, dtype=np.float32), image.affine


def save(path, voxels, affine, tr=2.0):
    image = nib.Nifti1Image(voxels, affine)
    image.header.set_xyzt_units("mm", "sec")
    image.header["pixdim"][4] = tr
    image.to_filename(path)
    return path


def centre(shape, affine):
    return nib.affines.apply_affine(affine, (np.array(shape[:3]) - 1) / 2)


def movement(about, millimetres, degrees):
    """A shift and a turn of these sizes, along oblique directions."""
    turn = Rotation.from_rotvec(np.radians(degrees) * np.array([2, -1, 2]) / 3).as_matrix()
    shift = millimetres * np.array([6, -6, 3]) / 9
    return nib.affines.from_matvec(turn, about - turn @ about + shift)


def resampled(voxels, affine, move, shape, new_affine):
    """Cubic, with zeros where the original scan shows nothing."""
    to_source = np.linalg.inv(affine) @ np.linalg.inv(move) @ new_affine
    volumes = [
        ndimage.affine_transform(volume, to_source, output_shape=shape, order=3)
        for volume in np.moveaxis(voxels, 3, 0)
    ]
    return np.moveaxis(np.array(volumes), 0, 3)


def mean_distance_mm(first, second, volume, affine):
    """Between where two transforms put the bright voxels of a volume."""
    points = nib.affines.apply_affine(affine, np.argwhere(volume > volume.mean()))
    moved = [nib.affines.apply_affine(transform, points) for transform in (first, second)]
    return np.linalg.norm(moved[0] - moved[1], axis=1).mean()
