"""How radargest talks to its user when something is wrong or worth knowing."""

import logging

notice = logging.getLogger("radargest").warning
"""Tell the user something that does not stop the work. Goes to standard error unless logging is set up."""


class RadargestError(ValueError):
    """A mistake that the user can mend. The message names the file, the cause and the way out."""
