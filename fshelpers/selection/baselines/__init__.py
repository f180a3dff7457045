"""Classic selectors, kept for comparison. Unlike `ProbeSelector`, none of them controls its false discoveries."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
