"""Reading a file from `pickle.dump` or `joblib.dump`, and migrating each object as it is built."""

import bz2
import gzip
import io
import lzma
import pickle
import struct
import zlib
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any

from joblib.numpy_pickle import NumpyUnpickler

from fshelpers.models.trees import TreesUnavailableError, load_lightgbm
from fshelpers.pickles.migration import OldStudyError, current_module, current_state

# By the first bytes of a file: what `joblib.dump` can compress with, using the standard library alone.
DECOMPRESSORS: dict[bytes, Callable[[bytes], bytes]] = {
    b"\x78": zlib.decompress,
    b"\x1f\x8b": gzip.decompress,
    b"BZh": bz2.decompress,
    b"\xfd7zXZ": lzma.decompress,
    b"\x5d\x00\x00": lzma.decompress,
}
DAMAGE = (pickle.UnpicklingError, EOFError, LookupError, OSError, ValueError, struct.error, zlib.error, lzma.LZMAError)


def load_pickle(path: str | PathLike[str]) -> Any:
    """Open a pickled estimator, even if fshelpers 0.1.0 wrote it.

    The estimator gives the same answers as when it was pickled. It may lie inside a pipeline or any other object.
    Objects of other libraries are not migrated, so keep the version of scikit-learn that wrote the file.

    Opening a pickle can run any code, so open only files that you trust. To keep a model for later versions or to
    hand it over, use `Study.save`.

    Parameters
    ----------
    path : str or path
        A file from `pickle.dump` or `joblib.dump`. It may be compressed with zlib, gzip, bz2, xz or lzma.

    Returns
    -------
    object

    Examples
    --------
    >>> import joblib
    >>> import fshelpers as fs
    >>> data = fs.load_dataset("wdbc")
    >>> _ = joblib.dump(fs.MRMRSelector(3).fit(data.X, data.y), "selector.joblib")
    >>> fs.load_pickle("selector.joblib").transform(data.X).shape
    (569, 3)
    """
    content = Path(path).expanduser().read_bytes()
    try:
        # The third argument differs between versions of joblib, and None switches off either meaning.
        return _MigratingUnpickler(str(path), io.BytesIO(_decompressed(content)), None).load()
    except TreesUnavailableError as error:
        raise TreesUnavailableError(f"{path} holds boosted trees. {error}") from None
    except OldStudyError:
        raise ValueError(
            f"{path} holds a study of fshelpers 0.1.0, and only estimators are migrated. Open it with that version, "
            "write it with study.save(folder), and open the folder here with fs.load_study."
        ) from None
    except DAMAGE as error:
        raise ValueError(f"{path} is damaged, or is no pickle ({error!r}). Copy it again.") from error


def _decompressed(content: bytes) -> bytes:
    for magic, decompress in DECOMPRESSORS.items():
        if content.startswith(magic):
            return decompress(content)
    return content


class _MigratingUnpickler(NumpyUnpickler):
    """joblib's unpickler, which reads plain pickles too."""

    def find_class(self, module: str, name: str) -> Any:
        if module.partition(".")[0] == "lightgbm":
            load_lightgbm()
        return super().find_class(current_module(module, name), name)

    def load_build(self) -> None:
        """Pickle's instruction to give an object its state. The objects inside that state are already migrated."""
        instance, state = self.stack[-2:]
        if isinstance(state, dict):
            self.stack[-1] = current_state(instance, state)
        super().load_build()

    dispatch = NumpyUnpickler.dispatch | {pickle.BUILD[0]: load_build}
