classdef Outbox < handle
  % A display's triggers, markers and acknowledgements, kept in order until the daemon answers.

  properties (SetAccess = private)
    % When the run's first pulse came, by the connection's clock.
    triggerTime = []
    waiting = {}
  end

  properties (Access = private)
    connection
    errors = {}
  end

  methods
    function self = Outbox(connection)
      self.connection = connection;
    end

    function add(self, name, parameters, age_s)
      time = self.connection.time() - age_s;
      self.waiting{end + 1} = struct('name', name, 'parameters', {parameters}, 'time', time);
      self.sendNext();
    end

    function sendNext(self)
      % One at a time, so that a backlog is spread over frames.
      if isempty(self.waiting) || self.connection.isResting()
        return
      end
      sentAt = self.connection.time();
      report = self.waiting{1};
      parameters = report.parameters;
      isUntimed = strcmp(report.name, 'mark') && numel(parameters) == 2;
      if strcmp(report.name, 'trigger')
        parameters = {'age_s', sentAt - report.time};
      elseif isUntimed && ~isempty(self.triggerTime)
        parameters = [parameters, {'since_trigger_s', max(0, report.time - self.triggerTime)}];
        isUntimed = false;
      end
      [answer, refusal] = self.connection.request('POST', report.name, parameters, 0);
      if ~self.connection.connected
        return
      end
      self.waiting(1) = [];
      if strcmp(report.name, 'trigger') && ~isempty(self.triggerTime)
        % Later pulses only tell the daemon that the scanner runs, and may outlast the run.
      elseif ~isempty(refusal)
        self.complain([report.name ': ' refusal]);
      elseif strcmp(report.name, 'trigger')
        self.triggerTime = sentAt - answer.since_trigger_s;
      elseif isUntimed && sentAt - report.time > 0.5
        self.complain(sprintf(['mark: it may be recorded up to %.1f s late. Send the trigger ' ...
                               'from this display, or give its time.'], sentAt - report.time));
      end
    end

    function dropAll(self)
      if ~isempty(self.waiting)
        self.complain(sprintf('%s and %d more may not be recorded: the daemon did not answer.', ...
                              self.waiting{1}.name, numel(self.waiting) - 1));
      end
      self.waiting = {};
    end

    function complain(self, text)
      if ~any(strcmp(self.errors, text))
        self.errors{end + 1} = text;
        warning('boldloop:error', '%s', text);
      end
    end

    function errors = takeErrors(self)
      errors = self.errors;
      self.errors = {};
    end
  end
end
