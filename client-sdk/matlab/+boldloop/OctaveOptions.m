classdef OctaveOptions < handle
  % Takes the place of weboptions in Octave 7. That gives libcurl a thousand times the timeout, and
  % refuses less than 1, so a pulled cable would hold up a stimulus loop for 1,000 s.
  properties
    Timeout
    HeaderFields
    RequestMethod
  end
end
