"""The usual offline recipe on realigned runs: nilearn_decoder.py RUN EVENTS [RUN EVENTS]..."""

import sys

import numpy as np
import pandas as pd
from nilearn import decoding, image, masking


def main(bolds: list[str], events_files: list[str]) -> None:
    mask = masking.compute_epi_mask(bolds[0])
    samples, labels = [], []
    for bold, events_file in zip(bolds, events_files):
        cleaned = image.clean_img(image.smooth_img(bold, 4), detrend=True, mask_img=mask)
        times = 2.0 * np.arange(cleaned.shape[3]) - 4
        names = np.full(len(times), "", dtype=object)
        for event in pd.read_csv(events_file, sep="\t").itertuples():
            names[
                (times >= event.onset) & (times < event.onset + event.duration)
            ] = event.trial_type
        samples.append(image.index_img(cleaned, names != ""))
        labels.extend(names[names != ""])
    decoding.Decoder(estimator="svc", mask=mask).fit(image.concat_imgs(samples), labels)


if __name__ == "__main__":
    main(sys.argv[1::2], sys.argv[2::2])
