function psychtoolbox_thermometer(varargin)
  % A study's cues and feedback in Psychtoolbox. It takes the arguments of boldloop.Display.
  % The scanner's trigger is the key 5, and Escape quits.
  feed = boldloop.Display(varargin{:});

  KbName('UnifyKeyNames');
  pulse = KbName('5%');
  escape = KbName('ESCAPE');
  device = [];  % The default keyboard. GetKeyboardIndices lists the others, such as a trigger box.
  % A queue keeps a pulse that is shorter than a frame, and its time.
  KbQueueCreate(device);
  KbQueueStart(device);
  [window, area] = Screen('OpenWindow', max(Screen('Screens')), 0);
  restore = onCleanup(@() Screen('CloseAll')); %#ok<NASGU>
  Screen('TextSize', window, round(area(4) / 16));
  tube = [0.47, 0.25, 0.53, 0.85] .* area([3, 4, 3, 4]);

  while true
    [~, pressedAt] = KbQueueCheck(device);
    if pressedAt(pulse)
      feed.trigger(max(0, GetSecs() - pressedAt(pulse)));
    end
    view = feed.latest();
    if view.over || pressedAt(escape)
      break
    end

    words = '+';
    if ~isempty(view.cue) && ~isempty(view.cue.text)
      words = view.cue.text;
    end
    codePoints = double(typecast(unicode2native(words, 'UTF-32LE'), 'uint32'));
    DrawFormattedText(window, codePoints, 'center', 0.15 * area(4), 255);
    if ~isempty(view.value)
      level = tube;
      level(2) = tube(4) - view.value * (tube(4) - tube(2));
      Screen('FillRect', window, [255, 165, 0], level);
      Screen('FrameRect', window, 255, tube, 2);
    end
    Screen('Flip', window);
    feed.acknowledge(view.volume, view.value, 'thermometer');
  end
  KbQueueRelease(device);
  feed.close();
end
