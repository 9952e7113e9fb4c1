classdef Connection < handle
  % Requests to the daemon's HTTP API. None raises an error.

  properties (SetAccess = private)
    url
    % Whether the last request was answered, and if not, why.
    connected = false
    failure = ''
    % The run that requests are about.
    key
  end

  properties (Access = private)
    settings
    epoch
    failedAt = -Inf
  end

  methods
    function self = Connection(address, settings)
      if isempty(strfind(address, '://'))
        address = ['http://' address];
      end
      if ~isempty(settings.token) && ~strncmpi(address, 'https://', 8)
        error('boldloop:error', ['A token needs TLS, or anyone could read it. ' ...
                                 'Start the address with https://.']);
      end
      self.url = regexprep(address, '/$', '');
      self.settings = settings;
      self.key = {'session', char(settings.session), 'run', char(settings.run)};
      self.epoch = tic;
    end

    function seconds = time(self)
      seconds = toc(self.epoch);
    end

    function follow(self, key)
      self.key = {'session', key.session, 'run', key.run};
    end

    function yes = isResting(self)
      % After a failure, so that a daemon that hangs cannot hold up every frame.
      yes = self.time() < self.failedAt + self.settings.retry_s;
    end

    function [answer, refusal] = request(self, method, name, parameters, wait_s)
      % The answer is empty if the daemon refused, or did not answer in timeout_s plus wait_s.
      if ~any(strcmp(parameters(1:2:end), 'run'))
        parameters = [self.key, parameters];
      end
      parameters = [parameters, {'errors', '200'}];
      for i = find(cellfun(@isnumeric, parameters))
        parameters{i} = sprintf('%.17g', parameters{i});
      end
      answer = [];
      refusal = '';
      try
        text = self.transfer(method, [self.url '/api/v1/' name], parameters, wait_s);
        answer = jsondecode(text);
        self.connected = true;
      catch problem
        self.connected = false;
        self.failure = problem.message;
        self.failedAt = self.time();
      end
      if isfield(answer, 'error')
        refusal = answer.error;
        answer = [];
      end
    end
  end

  methods (Access = private)
    function text = transfer(self, method, url, parameters, wait_s)
      timeout_s = self.settings.timeout_s + wait_s;
      isOctave = exist('OCTAVE_VERSION', 'builtin');
      if isOctave
        timeout_s = ceil(timeout_s);  % Octave takes only whole seconds.
        % It would also follow an http_proxy variable to some other host.
        before = getenv('no_proxy');
        restore = onCleanup(@() setenv('no_proxy', before)); %#ok<NASGU>
        setenv('no_proxy', '*');
      end
      options = weboptions('ContentType', 'text', 'Timeout', timeout_s);
      if ~isempty(self.settings.token)
        options.HeaderFields = {'Authorization', ['Bearer ' strtrim(char(self.settings.token))]};
      end
      if isOctave && sscanf(version(), '%d', 1) == 7
        scaled = boldloop.OctaveOptions();
        scaled.Timeout = (timeout_s + 0.5) / 1000;  % The half is lost in rounding down.
        scaled.HeaderFields = options.HeaderFields;
        scaled.RequestMethod = lower(method);
        text = feval('__restful_service__', url, parameters, scaled);
      elseif strcmp(method, 'GET')
        text = webread(url, parameters{:}, options);
      else
        text = webwrite(url, parameters{:}, options);
      end
    end
  end
end
