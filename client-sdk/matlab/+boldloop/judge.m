function view = judge(answer, elapsed_s, max_age_s, lead_s)
  % An answer of /api/v1/feedback as it stands elapsed_s later, with a value only if it is fresh.
  view = struct('state', 'waiting', 'over', false, 'connected', true, 'volume', [], 'value', [], ...
                'status', [], 'condition', [], 'score', [], 'flags', {{}}, 'delayed', false, ...
                'age_s', Inf, 'last_value', [], 'last_value_volume', [], ...
                'last_value_age_s', Inf, 'cue', [], 'since_trigger_s', [], 'ended', false, ...
                'outcome', [], 'update', []);
  names = fieldnames(view);
  for i = 1:numel(names)
    if isfield(answer, names{i}) && ~isempty(answer.(names{i}))
      view.(names{i}) = answer.(names{i});
    end
  end
  view.age_s = view.age_s + elapsed_s;
  view.last_value_age_s = view.last_value_age_s + elapsed_s;
  view.since_trigger_s = view.since_trigger_s + elapsed_s;

  if view.ended
    view.state = 'ended';
    view.over = true;
  elseif isempty(view.volume)
    view.state = 'waiting';
  elseif view.age_s > max_age_s
    view.state = 'stale';
  elseif isempty(view.value)
    view.state = 'withheld';
  elseif view.delayed
    view.state = 'delayed';
  else
    view.state = 'fresh';
  end
  if ~strcmp(view.state, 'fresh')
    view.value = [];
  end

  grace_s = 1;
  cue = view.cue;
  if view.ended || (~isempty(cue) && ~isempty(cue.condition) && ...
                    any(view.since_trigger_s > lead_s + cue.onset_s + cue.duration_s + grace_s))
    view.cue = [];
  end
end
