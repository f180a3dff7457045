"""The one place that loads JAX and Keras. Take `jax` and `jnp` from here, and wrap compiled calls in `running`."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from types import ModuleType

import jax
import jax.numpy as jnp
from platformdirs import user_cache_path

__all__ = ["jax", "jnp", "load_keras", "running"]

SECONDS_WORTH_CACHING = 0.1


@contextmanager
def running(double: bool = False) -> Iterator[None]:
    """Make JAX ready for compiled calls, in `double` precision if asked.

    In a forked copy of a process that used JAX, fail where it would hang.
    """
    if _start() != os.getpid():
        raise RuntimeError(
            "This process was forked from one that had already trained a network, and JAX would hang in it. "
            "Start workers afresh: use joblib's default back end, or multiprocessing.get_context('spawn')."
        )
    with jax.enable_x64(double):
        yield


def load_keras() -> ModuleType:
    """Keras, on JAX. Keras picks its back end when it is first imported, and would look for TensorFlow."""
    if "keras" not in sys.modules:
        os.environ.setdefault("KERAS_BACKEND", "jax")
    with running():
        chosen = sys.modules["keras"].backend.backend() if "keras" in sys.modules else os.environ["KERAS_BACKEND"]
        if chosen != "jax":
            raise RuntimeError(
                f"Keras is set to its {chosen!r} back end, but the models of fshelpers need 'jax'. "
                "Set the environment variable KERAS_BACKEND=jax before Keras is first imported, and restart Python."
            )
        import keras

    return keras


@cache
def _start() -> int:
    """Keep compiled code in the user's cache folder, unless JAX already has one, and return this process's id."""
    if jax.config.values["jax_compilation_cache_dir"] is None:
        folder = user_cache_path("fshelpers") / "jax"
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            jax.config.update("jax_compilation_cache_dir", str(folder))
            jax.config.update("jax_persistent_cache_min_compile_time_secs", SECONDS_WORTH_CACHING)
    return os.getpid()
