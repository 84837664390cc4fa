"""How uncertain the estimates are, under each kind of errors.

Everything here is in the orthonormal basis Q of the model matrix, X = QR. The estimates there are Q′y, and no
badly conditioned matrix is ever formed. A direction is a row that takes Q′y to a quantity of interest.
"""

from .kinds import KINDS, covariance
from .matrix import Covariance, Residuals

__all__ = ["KINDS", "Covariance", "Residuals", "covariance"]
