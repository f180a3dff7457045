"""Models on a sparse table: a few features are made dense, and many stay sparse or are screened down to a few."""

from dataclasses import replace

import numpy as np
from sklearn.preprocessing import StandardScaler
from sklearn.utils import get_tags

from fshelpers.core.design import Design
from fshelpers.core.encoder import Coding
from fshelpers.core.sparse import MOST_DENSE_FEATURES
from fshelpers.core.types import Estimator, Matrix
from fshelpers.information.binned import Binned
from fshelpers.information.inputs import for_estimators
from fshelpers.models.fold import EncodedFold

BINS = 5


def screen(design: Design) -> np.ndarray:
    """Rising positions of as many features as are made dense: those forced in, then those that alone tell most.

    A group passes whole, or not at all.
    """
    prepared = for_estimators(design)
    counts = Binned(prepared.table, BINS, "quantile", True, 1, prepared.weights)
    bits = np.where(counts.varies, counts.relevance(prepared.target), -np.inf)
    if design.costs is not None and design.max_cost is not None:
        bits[design.costs > design.max_cost] = -np.inf
    bits[[*design.keep, *design.adjust]] = np.inf
    group_of = {member: members for members in design.feature_groups.values() for member in members}
    chosen: set[int] = set()
    for feature in np.argsort(-bits, kind="stable").tolist():
        more = chosen.union(group_of.get(feature, [feature]))
        if len(more) <= MOST_DENSE_FEATURES:
            chosen = more
        elif bits[feature] == np.inf:
            raise ValueError(f"At most {MOST_DENSE_FEATURES} features of a sparse matrix can be forced in. Name fewer.")
        elif feature not in group_of:
            break
    return np.array(sorted(chosen), dtype=np.intp)


def made_dense(design: Design, features: np.ndarray) -> Design:
    """Some features of a design, with every value written out."""
    some = design.with_features(features)
    return replace(some, table=some.table.dense())


class SparseFold(EncodedFold):
    """A few features are encoded as in a dense table. More are only scaled, and a missing value then becomes 0."""

    def usable(self, model: str | Estimator, features: np.ndarray) -> np.ndarray:
        if len(features) <= MOST_DENSE_FEATURES or takes_sparse(model):
            return features
        return features[screen(self.train.with_features(features))]

    def owners(self, features: np.ndarray) -> np.ndarray:
        features = np.unique(features)
        return features[self._dense(features).owners(np.arange(len(features)))]

    def coding(self, features: np.ndarray) -> Coding | None:
        features = np.unique(features)
        if not 0 < len(features) <= MOST_DENSE_FEATURES:
            return None
        return self._dense(features).coding(np.arange(len(features)))

    def encoded(self, features: np.ndarray) -> tuple[Matrix, Matrix]:
        features = np.unique(features)
        if not len(features):
            return np.empty((self.train.n_rows, 0)), np.empty((self.test.n_rows, 0))
        if len(features) <= MOST_DENSE_FEATURES:
            return self._dense(features).encoded(np.arange(len(features)))
        train, test = (design.table.matrix(features) for design in (self.train, self.test))
        np.nan_to_num(train.data, copy=False)
        np.nan_to_num(test.data, copy=False)
        scaler = StandardScaler(with_mean=False).set_output(transform="default").fit(train)
        return scaler.transform(train), scaler.transform(test)

    def _columns_for_the_scale(self) -> np.ndarray:
        return self.encoded(screen(self.train))[0]

    def _dense(self, features: np.ndarray) -> EncodedFold:
        return EncodedFold(made_dense(self.train, features), made_dense(self.test, features), self.metric)


def takes_sparse(model: str | Estimator) -> bool:
    """Whether the model says so in its tags. A model that is given by name does not."""
    return hasattr(model, "__sklearn_tags__") and get_tags(model).input_tags.sparse
