"""Moves and regrids scans with nibabel and SciPy, independently of the program."""

import nibabel as nib
import numpy as np
from scipy import ndimage, sparse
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


def spline_weights(points, size):
    """From the cubic B-spline coefficients of a volume to its values at these indices."""
    weights, columns = np.ones((len(points), 1), np.float32), np.zeros((len(points), 1), np.int32)
    for at, side in zip(points.clip(0, np.array(size) - 1).T, size):
        taps = np.floor(at)[:, None] + np.arange(-1, 3)
        away = np.abs(taps - at[:, None]).astype(np.float32)
        own = ((2 - away) ** 3 - 4 * np.maximum(1 - away, 0) ** 3) / 6
        mirrored = (side - 1 - np.abs(side - 1 - np.abs(taps))).astype(np.int32)
        weights = (weights[:, :, None] * own[:, None]).reshape(len(points), -1)
        columns = (side * columns[:, :, None] + mirrored[:, None]).reshape(len(points), -1)
    starts = np.arange(0, weights.size + 1, 64)
    shape = len(points), np.prod(size)
    return sparse.csr_array((weights.ravel(), columns.ravel(), starts), shape)


def resampled(voxels, affine, move, shape, new_affine):
    """Cubic, with zeros where the scan shows nothing. As SciPy's, for all volumes at once."""
    to_source = np.linalg.inv(affine) @ np.linalg.inv(move) @ new_affine
    first = ndimage.affine_transform(voxels[..., 0], to_source, output_shape=shape, order=3)
    for axis, side in enumerate(voxels.shape[:3]):
        prefilter = ndimage.spline_filter1d(np.eye(side), axis=0, output=np.float32)
        voxels = np.moveaxis(np.tensordot(prefilter, voxels, (1, axis)), 0, axis)
    weights = spline_weights(positions(shape, to_source).reshape(-1, 3), voxels.shape[:3])
    result = (weights @ voxels.reshape(-1, voxels.shape[3])).reshape(*shape, -1)
    shown = ndimage.affine_transform(np.ones(voxels.shape[:3]), to_source, 0, shape, order=0)
    result[shown == 0] = 0
    assert np.allclose(result[..., 0], first, atol=1e-4 * first.max())
    return result


def mean_distance_mm(first, second, volume, affine):
    """Between where two transforms put the bright voxels of a volume."""
    points = nib.affines.apply_affine(affine, np.argwhere(volume > volume.mean()))
    moved = [nib.affines.apply_affine(transform, points) for transform in (first, second)]
    return np.linalg.norm(moved[0] - moved[1], axis=1).mean()


def brain_of(volume):
    """The largest bright part of an EPI volume, against the local level; opened and filled."""
    brain = volume > 0.3 * np.percentile(volume, 98)
    for _ in range(3):
        level = ndimage.gaussian_filter(volume * brain, 5)
        level /= ndimage.gaussian_filter(brain.astype(float), 5) + 1e-9
        bright = volume > 0.5 * np.maximum(level, level.max() / 5)
        parts, _ = ndimage.label(ndimage.binary_erosion(bright, iterations=2, border_value=1))
        core = parts == np.argmax(np.bincount(parts.ravel())[1:]) + 1
        brain = ndimage.binary_dilation(core, iterations=3) & bright
    return np.stack([ndimage.binary_fill_holes(each) for each in np.moveaxis(brain, 2, 0)], axis=2)


def sample(volume, affine, points, order=1):
    """Interpolates at world positions, whose last axis holds x, y and z."""
    indices = nib.affines.apply_affine(np.linalg.inv(affine), points)
    return ndimage.map_coordinates(volume, np.moveaxis(indices, -1, 0), order=order)


def positions(shape, affine):
    return nib.affines.apply_affine(affine, np.moveaxis(np.indices(shape[:3]), 0, -1))


def field_targets(path):
    """Where an ITK displacement field leads each of its voxels, in RAS."""
    field, affine = load(path)
    return positions(field.shape, affine) + field[:, :, :, 0] * [-1, -1, 1]


def smooth_shifts(shape, affine, seed, rms_mm=4.0, sigma_mm=15.0):
    noise = np.random.default_rng(seed).normal(size=(*shape, 3))
    sigma = [*(sigma_mm / nib.affines.voxel_sizes(affine)), 0]
    shifts = ndimage.gaussian_filter(noise, sigma, mode="wrap")
    shifts -= shifts.mean(axis=(0, 1, 2))
    return shifts * rms_mm / np.sqrt(np.mean(np.sum(shifts**2, axis=3)))


def least_jacobian(targets, affine, mask):
    slopes = np.stack(np.gradient(targets, axis=(0, 1, 2)), axis=-1)
    return (np.linalg.det(slopes[mask]) / np.linalg.det(affine)).min()


def overlap(targets, fixed_mask, moving_mask, moving_affine):
    """Dice's coefficient, over what the moving image's field of view holds."""
    carried = sample(moving_mask.astype(float), moving_affine, targets) > 0.5
    in_view = sample(np.ones(moving_mask.shape), moving_affine, targets) > 0.5
    return 2 * (carried & fixed_mask).sum() / (carried.sum() + (fixed_mask & in_view).sum())


def eroded(mask, voxels):
    return ndimage.binary_erosion(mask, iterations=voxels)


def phantom(like, count=20, kind=0):
    """A run of a head-sized phantom: plain, with rods, or with a bright shell and core."""
    voxels, affine = load(like)
    at = positions(voxels.shape, affine) - centre(voxels.shape, affine)
    radius = np.linalg.norm(at / [65, 80, 52], axis=3)
    rods = (np.sin(at[..., 0] / 5) * np.sin(at[..., 1] / 5) > 0.5) & (radius < 0.7)
    core = np.linalg.norm(at / [15, 25, 10], axis=3) < 1
    filling = [2 * at[..., 1], -500 * rods, 400 * (radius > 0.85) + 500 * core][kind]
    volume = ndimage.gaussian_filter((radius < 1) * (900.0 + filling), 0.6)
    noise = np.random.default_rng(kind).normal(30, 6, (*volume.shape, count))
    return (volume[..., None] + noise).astype(np.float32), affine


def head_motion(parameters, shape, affine):
    """A row of `realign` as a transform of the world, for a grid whose axes are near x, y and z."""
    axes = affine[:3, :3] / nib.affines.voxel_sizes(affine) * np.sign(np.diag(affine)[:3])
    frame = nib.affines.from_matvec(axes, centre(shape, affine))
    turn = Rotation.from_euler("xyz", parameters[3:]).as_matrix()
    return frame @ nib.affines.from_matvec(turn, parameters[:3]) @ np.linalg.inv(frame)


def on_grid_of(path, like):
    """The same voxels, with their axes ordered and turned as another image's."""
    image, other = nib.load(path), nib.load(like)
    turn = nib.orientations.ornt_transform(*map(nib.io_orientation, (image.affine, other.affine)))
    return np.asarray(image.as_reoriented(turn).dataobj, dtype=np.float32)
