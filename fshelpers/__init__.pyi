from .core.encoder import TableEncoder as TableEncoder
from .datasets.bundled import load_dataset as load_dataset
from .datasets.dataset import Dataset as Dataset
from .datasets.files import load_table as load_table
from .datasets.lags import lag_table as lag_table
from .evaluation.curves import error_curve as error_curve
from .evaluation.effects import estimate_effects as estimate_effects
from .evaluation.nested import evaluate as evaluate
from .information.api import joint_mutual_info as joint_mutual_info
from .information.api import mutual_info as mutual_info
from .information.api import pairwise_mutual_info as pairwise_mutual_info
from .networks.mlp import MLPNetworkClassifier as MLPNetworkClassifier
from .networks.mlp import MLPNetworkRegressor as MLPNetworkRegressor
from .networks.rbf import RBFNetworkClassifier as RBFNetworkClassifier
from .networks.rbf import RBFNetworkRegressor as RBFNetworkRegressor
from .networks.relevance import probe_threshold as probe_threshold
from .networks.relevance import relevance_index as relevance_index
from .pickles import load_pickle as load_pickle
from .report.api import load_study as load_study
from .report.api import study as study
from .selection.auto import AutoSelector as AutoSelector
from .selection.bfsw import BFSWSelector as BFSWSelector
from .selection.conditional import ConditionalSelector as ConditionalSelector
from .selection.joint_mi import JointMISelector as JointMISelector
from .selection.mrmr import MRMRSelector as MRMRSelector
from .selection.probe import ProbeSelector as ProbeSelector

__version__: str
