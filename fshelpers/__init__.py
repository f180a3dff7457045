"""Which features of a table matter, how many to keep, how sure that is, and what accuracy to expect.

Each name is imported when it is first used, so nobody waits for a library that they do not need.
"""

import lazy_loader

__version__ = "0.2.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
