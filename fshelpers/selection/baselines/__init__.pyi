from .genetic import GeneticSelector as GeneticSelector
from .gram_schmidt import GramSchmidtSelector as GramSchmidtSelector
from .hvs import HVSSelector as HVSSelector
from .sensitivity import SensitivitySelector as SensitivitySelector
from .stepwise_lda import StepwiseLDASelector as StepwiseLDASelector
