function chosen = readSettings(varargin)
  % A display's settings, from names and values.
  chosen = struct('session', '', 'run', '', 'token', getenv('BOLDLOOP_TOKEN'), 'max_age_s', [], ...
                  'poll_s', 0.05, 'timeout_s', 0.25, 'retry_s', 1, 'reconnect_timeout_s', 60);
  for i = 1:2:numel(varargin)
    name = char(varargin{i});
    if ~isfield(chosen, name) || i == numel(varargin)
      error('boldloop:error', '%s is no setting, or has no value. The settings are %s.', ...
            name, strjoin(fieldnames(chosen)', ', '));
    end
    chosen.(name) = varargin{i + 1};
  end
end
