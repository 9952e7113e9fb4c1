"""Every vendor's export, through convert and live."""

import json
import shutil
import subprocess

import nibabel as nib
import numpy as np
import pydicom
import pytest

from exports import assert_same_scan, converted, edited, files_in_order, recorded_runs
from program import DATA, Daemon, failure, finish, rows, run, start
from waiting import until

CASES = sorted(path.name for path in DATA.glob("scanner/*/")) or ["none"]
PLAIN_DICOM = [name for name in CASES if "parrec" not in name and "jpeg" not in name]


def check(image, case):
    assert_same_scan(
        image, nib.load(case / "expected.nii.gz"), 0.1 if "parrec" in case.name else 0.01
    )


def rewritten(case, folder, change):
    folder.mkdir()
    for path in (case / "in").iterdir():
        dataset = pydicom.dcmread(path)
        change(dataset)
        dataset.save_as(folder / path.name)
    return folder


@pytest.mark.parametrize("name", CASES)
def test_convert_matches_the_reference(data, tmp_path, name):
    case = data / "scanner" / name
    image = converted(case / "in", tmp_path / "out.nii.gz")
    check(image, case)
    tr = json.loads((case / "expected.json").read_text()).get("RepetitionTime", 2)
    assert image.header["pixdim"][4] == pytest.approx(tr)


@pytest.mark.parametrize("name", CASES)
def test_live_matches_the_reference(data, study, tmp_path, name):
    case = data / "scanner" / name
    count = json.loads((case / "case.json").read_text())["volumes"]
    (tmp_path / "export").mkdir()
    # One sample is a spin-echo field map, which a daemon skips by default.
    words = ["--any-series"] * ("nonsquare" in name)
    with Daemon(study.model, tmp_path, "--watch", tmp_path / "export", *words) as daemon:
        for path in files_in_order(case):
            shutil.copy(path, tmp_path / "export")
        until(lambda: [len(volumes) for volumes, _ in recorded_runs(daemon)] == [count])
    ((volumes, affine),) = recorded_runs(daemon)
    check(nib.Nifti1Image(np.stack([volumes[i] for i in range(count)], 3), affine), case)


@pytest.mark.parametrize("name", PLAIN_DICOM)
@pytest.mark.parametrize("options", ["+ti +e", "+ti -e -F", "+tb", "+td"])
def test_other_encodings_and_nameless_files(data, tmp_path, name, options):
    case = data / "scanner" / name
    (tmp_path / "in").mkdir()
    for i, path in enumerate(sorted((case / "in").iterdir())):
        subprocess.run(
            ["dcmconv", *options.split(), path, tmp_path / "in" / f"{i * 37 % 101}"],
            check=True,
            capture_output=True,
        )
    check(converted(tmp_path / "in", tmp_path / "out.nii"), case)


@pytest.mark.parametrize("name", ["ge_dv24_rtexport", "siemens_xa30_classic_interop"])
def test_the_slice_count_is_learned_without_private_tags(data, study, tmp_path, name):
    """GE's files without them are laid out as Canon's classic ones are."""
    case = data / "scanner" / name
    folder = rewritten(case, tmp_path / "in", pydicom.Dataset.remove_private_tags)
    image = converted(folder, tmp_path / "out.nii")
    check(image, case)
    with Daemon(study.model, tmp_path, "--watch", tmp_path) as daemon:
        finish(start("send", folder, "--to", tmp_path / "export"))
        until(lambda: [len(volumes) for volumes, _ in recorded_runs(daemon)] == [image.shape[3]])


def test_canon_with_one_temporal_index(data, tmp_path):
    def flatten(dataset):
        for frame in dataset.PerFrameFunctionalGroupsSequence:
            frame.FrameContentSequence[0].TemporalPositionIndex = 1

    case = data / "scanner/canon_v61_enhanced"
    check(converted(rewritten(case, tmp_path / "in", flatten), tmp_path / "out.nii"), case)


def test_slices_in_another_plane_and_order_with_oblong_pixels(data, tmp_path):
    def sagittal(dataset):
        dataset.ImageOrientationPatient = [0, 1, 0, 0, 0, -1]
        dataset.ImagePositionPatient = [4 * dataset.InStackPositionNumber, -90, 60]
        dataset.PixelSpacing = [2, 3]

    case = data / "scanner/ge_dv24_rtexport"
    image = converted(rewritten(case, tmp_path / "in", sagittal), tmp_path / "out.nii")
    voxels = np.stack([pydicom.dcmread(path).pixel_array.T for path in files_in_order(case)], 2)
    affine = np.array([[0, 0, -4, -4], [-3, 0, 0, 90], [0, -2, 0, 60], [0, 0, 0, 1]])
    assert_same_scan(image, nib.Nifti1Image(voxels.reshape(64, 64, 18, 3, order="F"), affine))


@pytest.mark.parametrize("plane", [1, 2, 3])
def test_parrec_in_each_plane_agrees_with_nibabel(data, tmp_path, plane):
    folder = shutil.copytree(data / "scanner/philips_r51_parrec/in", tmp_path / "in")
    par = next(folder.glob("*.PAR"))
    lines = []
    for line in par.read_text().splitlines():
        cells = line.split()
        if cells and cells[0].isdigit():
            cells[16:22] = ["11", "-7", "19", "0", "0", "0"]  # As in files whose centres are wrong.
            cells[25] = str(plane)
            line = " ".join(cells)
        lines.append(line.split(":")[0] + ": 11 -7 19" if "Angulation mid" in line else line)
    par.chmod(0o600)
    par.write_text("\n".join(lines))
    assert_same_scan(converted(folder, tmp_path / "out.nii"), nib.parrec.load(par, scaling="fp"))


@pytest.mark.parametrize(
    "kind, name",
    [
        (nib.Nifti1Image, "vol{}.nii.gz"),
        (nib.Nifti2Image, "run2_{:04}_bold.nii"),
        (nib.Spm2AnalyzeImage, "fanon-0007-{0:05}-{0:06}-01.img"),
    ],
)
@pytest.mark.parametrize("first", [0, 1])
def test_one_file_for_each_volume(data, tmp_path, kind, name, first):
    whole = nib.load(data / "nifti/in/scl_slope_inter.nii")
    (tmp_path / "in").mkdir()
    saved = []
    for i in range(12):
        image = kind(whole.get_fdata()[..., i], whole.affine)
        image.set_data_dtype(np.int16)
        image.to_filename(tmp_path / "in" / name.format(first + i))
        for matrix in (tmp_path / "in").glob("*.mat"):
            matrix.unlink()
        saved.append(nib.load(tmp_path / "in" / name.format(first + i)))
    assert_same_scan(converted(tmp_path / "in", tmp_path / "out.nii"), nib.concat_images(saved))


def test_multi_echo_uses_the_stated_echo(data, tmp_path):
    case = data / "scanner/siemens_ve11_mosaic_rtexport"
    folder = shutil.copytree(case / "in", tmp_path / "in")
    for path in files_in_order(case):
        halved = (pydicom.dcmread(path).pixel_array // 2).tobytes()
        (folder / f"0{path.name}").write_bytes(
            edited(path, EchoNumbers=2, EchoTime=55, PixelData=halved)
        )
    first = converted(folder, tmp_path / "first.nii")
    check(first, case)
    second = converted(folder, tmp_path / "second.nii", "--echo", 2)
    assert np.array_equal(second.get_fdata(), first.get_fdata() // 2)


def test_several_runs_in_a_folder_need_a_choice(data, tmp_path):
    cases = [data / "scanner" / name for name in ("siemens_vb17_mosaic_ax_asc", "uih_r002_grid")]
    for case in cases:
        shutil.copytree(case / "in", tmp_path / "in" / case.name)
    assert "series 12, series 6" in failure("convert", tmp_path / "in", "-o", tmp_path / "out.nii")
    check(converted(tmp_path / "in", tmp_path / "out.nii", "--series", 6), cases[0])


def test_one_folder_gives_several_runs_and_each_needs_its_events(opennft, tmp_path):
    (tmp_path / "day").mkdir()
    for series, files in ((3, opennft.files[:12]), (4, opennft.files[:5]), (5, opennft.files[:9])):
        for file in files:
            content = edited(file, SeriesNumber=series, SeriesInstanceUID=f"1.2.{series}")
            (tmp_path / "day" / f"{series}_{file.name}").write_bytes(content)
    table = rows(run("decode", opennft.model, tmp_path / "day", "--series", "5,3"))
    assert [row["run"] for row in table] == ["1"] * 9 + ["2"] * 12
    shutil.copy(opennft.events, tmp_path / "day_events.tsv")
    shutil.copy(opennft.events, tmp_path / "day_series-3_events.tsv")
    assert "day_series-5: it has no events" in failure(
        "evaluate", tmp_path / "day", "--series", "3,5"
    )


def test_what_cannot_be_read_says_what_to_change(data, tmp_path):
    def as_xa(dataset):
        dataset.remove_private_tags()
        dataset.SoftwareVersions = "syngo MR XA30"

    def as_jpeg_2000(dataset):
        dataset.file_meta.TransferSyntaxUID = pydicom.uid.JPEG2000Lossless

    for name, change, remedy in [
        ("siemens_vb17_mosaic_ax_asc", as_xa, "set the export to Enhanced"),
        ("siemens_vb17_mosaic_sag_int", pydicom.Dataset.remove_private_tags, "its private tags"),
        ("siemens_vb17_mosaic_jpeg_lossless", as_jpeg_2000, "switch compression off"),
    ]:
        folder = rewritten(data / "scanner" / name, tmp_path / name, change)
        assert remedy in failure("convert", folder, "-o", tmp_path / "out.nii")
