"""What the lessons use besides the methods: their data, self-checks, quizzes, sliders and figures."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
