import numpy as np

WRONG = {
    "7.2": [
        lambda J, e, damping: np.linalg.solve(J.T @ J + damping * np.eye(J.shape[1]), J.T @ e),
        lambda J, e, damping: -np.linalg.solve(J.T @ J + damping, J.T @ e),
        lambda J, e, damping: -np.linalg.solve(J.T @ J, J.T @ e),
        lambda J, e, damping: -J.T @ e / damping,
    ],
    "7.3": [
        lambda wrong, confidence, coverage: wrong[np.argsort(confidence)[: round(coverage * len(wrong))]].mean(),
        lambda wrong, confidence, coverage: wrong[np.argsort(-confidence)[: round(coverage * len(wrong))]].sum() / 10,
        lambda wrong, confidence, coverage: wrong[confidence > coverage].mean(),
    ],
}
