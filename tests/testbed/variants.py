"""Parameters that repeat what a quick test shows. `./dev soak` runs them, in every build."""

import pytest


def variant(*values):
    return pytest.param(*values, marks=pytest.mark.variant)
