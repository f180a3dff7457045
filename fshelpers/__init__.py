"""Which columns of a table matter, how many to keep, how sure that is, and what accuracy to expect.

Each name is imported when it is first used, so nobody waits for a library that they do not need.
"""

from fshelpers.core.lazy import lazy_names

__version__ = "0.1.0"

__all__, __getattr__, __dir__ = lazy_names(
    __name__,
    {
        "core.encoder": ["TableEncoder"],
        "datasets.bundled": ["load_dataset"],
        "datasets.dataset": ["Dataset"],
        "datasets.files": ["load_table"],
        "datasets.lags": ["lag_table"],
        "information.api": ["mutual_info", "joint_mutual_info", "pairwise_mutual_info"],
        "networks.mlp": ["MLPNetworkClassifier", "MLPNetworkRegressor"],
        "networks.rbf": ["RBFNetworkClassifier", "RBFNetworkRegressor"],
        "networks.relevance": ["relevance_index", "probe_threshold"],
        "selection.mrmr": ["MRMRSelector"],
        "selection.bfsw": ["BFSWSelector"],
        "selection.joint_mi": ["JointMISelector"],
        "selection.probe": ["ProbeSelector"],
        "selection.auto": ["AutoSelector"],
        "evaluation.nested": ["evaluate"],
        "evaluation.curves": ["error_curve"],
    },
)
