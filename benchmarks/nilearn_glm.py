"""nilearn's GLM: BOLD MASK MOTION OUTPUT CONTRAST. Prints the seconds without start-up."""

import sys
import time

import pandas as pd
from nilearn.glm.first_level import FirstLevelModel

if __name__ == "__main__":
    bold, mask, motion, output, contrast = sys.argv[1:6]
    start = time.perf_counter()
    events = pd.read_csv(bold.split("_bold.nii")[0] + "_events.tsv", sep="\t")
    confounds = pd.read_csv(motion, sep="\t").iloc[:, :6] if motion else None
    model = FirstLevelModel(
        t_r=2, slice_time_ref=0.5, hrf_model="spm", mask_img=mask, smoothing_fwhm=5, high_pass=0.01
    )
    model.fit(bold, events=events, confounds=confounds)
    model.compute_contrast(contrast).to_filename(output)
    print(time.perf_counter() - start)
