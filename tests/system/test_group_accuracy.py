"""Leaving one of ten simulated people out, beside what their true warps give."""

import pytest

from program import run, run_json


@pytest.mark.parametrize("kind", ["--cohort", "--lesions"])
def test_normalisation_is_nearly_as_good_as_the_truth(tmp_path, kind):
    people = tmp_path / "people"
    run("simulate", people, "--subjects", 10, "--sessions", 1, "--runs", 1, kind)
    truth = people / "derivatives/truth"
    mirror = ("--mirror-by", "affected_side") * (kind == "--lesions")

    def accuracy(*words):
        work = ("--work-dir", tmp_path / "work")
        result = run_json("evaluate", people, "--leave-out", "subject", *work, *words)
        assert len(result["folds"]) == 10 and result["excluded"] == []
        assert result["interval"][0] <= result["balanced_accuracy"] <= result["interval"][1]
        print(f"{kind}: in a study {result['in_study']:.3f}")
        assert result["in_study"] > (0.5 if "rigid" in words else 0.9)
        return result["balanced_accuracy"]

    ours = accuracy(*mirror)
    true = accuracy(*mirror, "--template", truth / "template.nii.gz", "--transforms", truth)
    print(f"{kind}: ours {ours:.3f}, true warps {true:.3f}")
    assert ours >= true - 0.05
    if not mirror:
        rigid = accuracy("--normalise", "rigid", "--template", truth / "template.nii.gz")
        print(f"rigid alone: {rigid:.3f}")
        assert rigid < ours - 0.15
