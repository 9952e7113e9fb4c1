"""A study's cues and feedback in PsychoPy: python psychopy_thermometer.py [HOST:PORT]

The scanner's trigger is the key 5, and Escape quits.
"""

import sys

from psychopy import event, visual

import boldloop

HEIGHT = 0.6

window = visual.Window(fullscr=True, color="black", units="height")
words = visual.TextStim(window, pos=(0, 0.4), height=0.06)
tube = visual.Rect(window, size=(0.1, HEIGHT), lineColor="white", fillColor=None)
level = visual.Rect(window, size=(0.1, 0), lineColor=None, fillColor="orange")

with boldloop.Display(*sys.argv[1:]) as display:
    while True:
        keys = event.getKeys(["5", "escape"])
        if "5" in keys:
            display.trigger()
        now = display.latest()
        if now.over or "escape" in keys:
            break

        text = now.cue.text if now.cue and now.cue.text else "+"
        if words.text != text:  # Laying out text is slow.
            words.text = text
        words.draw()
        if now.value is not None:
            level.size = (0.1, HEIGHT * now.value)
            level.pos = (0, HEIGHT * (now.value - 1) / 2)
            level.draw()
            tube.draw()
        window.flip()
        if now.update and now.value is not None:
            display.acknowledge(now.update.volume, now.value, "thermometer")
    window.close()
