"""A thermometer in the terminal: python text_display.py [HOST:PORT]"""

import sys

import boldloop

with boldloop.Display(*sys.argv[1:]) as display:
    print("Waiting for the run", flush=True)
    for update in display:
        if update.value is None:
            print(update.volume, update.status)
        else:
            print(update.volume, f"{update.value:.6f}", "#" * round(40 * update.value))
            display.acknowledge(update.volume, update.value, "text")
