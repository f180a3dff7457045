"""``fshelpers grade``: students' code runs in a sandbox, and its results are judged outside."""
